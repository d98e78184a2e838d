"""Accepted containers and label types, and the errors for invalid input."""
