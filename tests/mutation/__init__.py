"""Break every solution by machine, and expect the judge to notice: `make test-mutants`."""
