"""One module for each kind of work. Each lists its benchmarks in `CASES`."""
