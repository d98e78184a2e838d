"""Every public entry point against a NumPy baseline: `python -m benchmarks.sweep --help`."""
