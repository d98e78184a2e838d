"""Validation of user input, and its conversion to NumPy arrays.

SciPy and scikit-learn are imported inside the functions that need them, so that the packages above
this one can be imported without either.
"""
