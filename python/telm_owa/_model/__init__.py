"""Fitted state as immutable records, and prediction from it. Imports no scikit-learn or SciPy."""
