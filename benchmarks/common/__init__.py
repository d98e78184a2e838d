"""Data sets, the timing harness and report writing, shared by all benchmarks."""
