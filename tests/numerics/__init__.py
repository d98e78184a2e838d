"""Agreement with the NumPy references, precision guarantees and determinism."""
