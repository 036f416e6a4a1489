"""A kernel's PTX as typed instructions, and what can be told about them without running them."""
