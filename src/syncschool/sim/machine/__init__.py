"""The simulated GPU. It runs a launch and announces what happens; it judges nothing."""
