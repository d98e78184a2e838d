"""Speed targets and comparisons with other libraries: `python -m benchmarks.speed --help`."""
