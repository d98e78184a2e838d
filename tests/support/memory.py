"""Measuring Python's and NumPy's allocations."""

import tracemalloc


def trace_peak_bytes(function):
    """Return the result of `function()`, and the peak size of its traced allocations."""
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
