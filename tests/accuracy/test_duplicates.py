"""Copies of a row must not validate one another in the source's search."""

import numpy as np
import pytest

from telm_owa import ELMClassifier, ELMRegressor, TELMOWARegressor
from tests.reference.closed_form import compute_loo_scores
from tests.reference.hidden_layer import compute_hidden_output


def make_noisy_rows(row_count, feature_count, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(row_count, feature_count))
    return X, rng.normal(2 * np.sin(X[:, 0]) + X[:, 1], 1)


def repeat_rows(X, y, jitter):
    return np.random.default_rng(2).normal(X.repeat(3, axis=0), jitter), y.repeat(3)


@pytest.mark.parametrize(
    ("feature_count", "jitter"), [(2, 0), (3, 0.01), (10, 0), (10, 0.05), (100, 0.05)]
)
def test_repeated_rows_keep_accuracy_and_coverage(feature_count, jitter):
    X, y = make_noisy_rows(150, feature_count, 0)
    X_test, y_test = make_noisy_rows(1000, feature_count, 1)
    distinct = ELMRegressor(512, random_state=0).fit(X, y)
    repeated = ELMRegressor(512, random_state=0).fit(*repeat_rows(X, y, jitter))
    predictions, std = repeated.predict(X_test, return_std=True)
    assert repeated.score(X_test, y_test) > distinct.score(X_test, y_test) - 0.03
    assert np.mean(np.abs(predictions - y_test) < 1.645 * std) > 0.83


def test_repeated_rows_keep_probabilities_calibrated():
    X, y = make_noisy_rows(150, 10, 0)
    X_test, y_test = make_noisy_rows(1000, 10, 1)
    model = ELMClassifier(512, random_state=0).fit(*repeat_rows(X, y > 0, 0.01))
    assert model.predict_proba(X_test).max(axis=1).mean() < model.score(X_test, y_test > 0) + 0.07


@pytest.mark.parametrize(("level_count", "noise"), [(8, 0), (40, 0), (80, 0.3)])
def test_levels_of_a_categorical_feature_are_not_merged(level_count, noise):
    """A level's y is unpredictable from the other levels, but new rows repeat the same levels."""
    rng = np.random.default_rng(0)
    levels, effects = np.arange(500) % level_count, rng.normal(size=level_count)
    X = np.eye(level_count)
    model = ELMRegressor(512, random_state=0).fit(X[levels], rng.normal(effects[levels], noise))
    assert model.score(X, effects) > 0.95


@pytest.mark.parametrize("feature_count", [1, 2, 10])
def test_distinct_fraction_counts_copies_and_not_independent_neighbors(feature_count):
    X = np.random.default_rng(0).normal(size=(150, feature_count))
    distinct, repeated = (
        TELMOWARegressor(64, random_state=0).fit(*rows)._state.source.statistics
        for rows in ((X, X[:, 0]), repeat_rows(X, X[:, 0], 0))
    )
    assert distinct.distinct_fraction > 0.9
    assert repeated.distinct_fraction == pytest.approx(1 / 3, abs=0.03)
    assert 0 < distinct.duplicate_radius < 0.04  # a typical squared distance is 2


def test_independent_rows_of_a_dense_cluster_are_not_merged():
    """The stored error is then that of plain leave-one-out."""
    X = np.random.default_rng(0).normal(size=(120, 6))
    X[:40] *= 0.02
    y = np.sin(X[:, :1]) + X[:, 1:2] * X[:, 2:3]
    model = TELMOWARegressor(64, source_alpha=0.1, random_state=0).fit(X, y)
    loo_scores = compute_loo_scores(compute_hidden_output(model.hidden_, X), y, 0.1)
    expected = np.mean((loo_scores - y) ** 2) / y.var()
    assert model._state.source.statistics.loo_errors[0] == pytest.approx(expected, rel=1e-6)
