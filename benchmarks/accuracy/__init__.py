"""Accuracy with default parameters, on the paper's tasks and on real drift."""
