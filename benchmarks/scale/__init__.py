"""Fits of large sources: `python -m benchmarks.scale --help`."""
