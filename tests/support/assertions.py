"""Comparisons in the norm that the guarantee of `precision` uses."""

import numpy as np

from tests.support.estimators import compute_scores


def assert_close(actual, expected, tolerance=1e-8):
    """Assert equal shapes and max|actual − expected| <= tolerance · max|expected|. NaN fails."""
    assert np.shape(actual) == np.shape(expected)
    assert np.abs(actual - expected).max() <= tolerance * np.abs(expected).max()


def assert_same_scores(model, reference, X, tolerance=1e-4):
    assert_close(compute_scores(model, X), compute_scores(reference, X), tolerance)
