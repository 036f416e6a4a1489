"""The checks. Each listens to the machine and hands on evidence; none changes the run."""
