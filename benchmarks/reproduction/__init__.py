"""Section 4 of Zang et al. (2021), reproduced: `python -m benchmarks.reproduction --help`."""
