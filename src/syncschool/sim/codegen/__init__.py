"""Turn the IR into one Python generator function, which each thread runs."""
