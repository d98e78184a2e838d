"""The saved-model file formats. Imports no scikit-learn, and SciPy only for sparse rows."""
