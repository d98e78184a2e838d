"""Active learning with `suggest`."""

import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import sparse

from telm_owa import ELMClassifier, TELMOWAClassifier, TELMOWARegressor
from tests.support.problems import make_classification_problem, make_regression_problem
from tests.support.property_tests import make_seeded_settings

CLASSIFICATION = make_classification_problem(300, n_test=600, n_classes=6, noise=0.5)
REGRESSION = make_regression_problem(300, n_test=600)
SOURCES = {
    "classification": (
        TELMOWAClassifier(128, random_state=0).fit(*CLASSIFICATION.source),
        CLASSIFICATION,
    ),
    "regression": (TELMOWARegressor(128, random_state=0).fit(*REGRESSION.source), REGRESSION),
}
parametrize_source = pytest.mark.parametrize(("source", "problem"), SOURCES.values(), ids=SOURCES)


def mask_labels_except(y, indices):
    masked = np.full(y.shape, None)
    masked[indices] = y[indices]
    return masked


@parametrize_source
@make_seeded_settings(max_examples=30)
@given(st.data())
def test_suggested_rows_are_distinct_unlabeled_and_ranked(source, problem, data):
    n_rows = data.draw(st.sampled_from([1, 2, 3, 40, 600]))
    n_distinct = data.draw(st.sampled_from([1, 7, 600]))
    n_labeled = data.draw(st.integers(0, n_rows - 1))
    n = data.draw(st.integers(1, n_rows - n_labeled))
    X = problem.X_test[np.arange(n_rows) % n_distinct]
    y = mask_labels_except(problem.y_test[:n_rows], np.arange(n_labeled))
    indices = source.suggest(X, y, n=n)
    assert indices.dtype == np.intp
    assert len(set(indices)) == n
    assert n_labeled <= indices.min() <= indices.max() < n_rows
    assert_array_equal(source.suggest(X, y, n=(n + 1) // 2), indices[: (n + 1) // 2])


@parametrize_source
def test_suggest_depends_only_on_source_and_rows_and_keeps_model(source, problem):
    before, expected = pickle.dumps(source), source.suggest(problem.X_test, n=5)
    assert_array_equal(
        source.adapt(problem.X_target + 3, problem.y_target).suggest(problem.X_test, n=5), expected
    )
    assert_array_equal(source.suggest(sparse.csr_array(problem.X_test), n=5), expected)
    assert_array_equal(
        len(problem.X_test) - 1 - source.suggest(problem.X_test[::-1], n=5), expected
    )
    assert pickle.dumps(source) == before


def test_first_suggestions_cover_every_class():
    source, problem = SOURCES["classification"]
    assert len(set(problem.y_test[source.suggest(problem.X_test, n=6)])) == 6


@pytest.mark.parametrize(
    ("estimator_class", "make_problem"),
    [(TELMOWAClassifier, make_classification_problem), (TELMOWARegressor, make_regression_problem)],
)
def test_suggested_rows_beat_random_rows(estimator_class, make_problem):
    def compute_improvement(seed):
        problem = make_problem(300, n_test=400, seed=seed)
        source, suggested = estimator_class(128, random_state=0).fit(*problem.source), []
        for _ in range(2):
            y_partial = mask_labels_except(problem.y_test, suggested)
            suggested += source.suggest(problem.X_test, y_partial, n=3).tolist()
        selections = suggested, np.random.default_rng(seed).permutation(400)[:6]
        return -np.diff(
            [
                source.adapt(problem.X_test[indices], problem.y_test[indices]).score(*problem.test)
                for indices in selections
            ]
        )

    assert np.mean([compute_improvement(seed) for seed in range(20)]) > 0.005


@parametrize_source
def test_duplicates_and_isolated_outliers_are_ranked_last(source, problem):
    X = np.vstack([np.tile(problem.X_test[:50], (3, 1)), 30 + problem.X_test[:1]])
    indices = source.suggest(
        X,
        mask_labels_except(np.resize(problem.y_test, (151, *problem.y_test.shape[1:])), [0]),
        n=150,
    )
    assert sorted(indices[:49] % 50) == list(range(1, 50)) and indices[49] == 150


@parametrize_source
def test_suggest_handles_large_pool(source, problem):
    X = np.random.default_rng(0).normal(
        np.resize(problem.X_test, (300_000, problem.X_test.shape[1])), 0.1
    )
    assert len(set(source.suggest(X, n=1000))) == 1000


@pytest.mark.parametrize(
    ("X", "y", "n", "message"),
    [
        *[
            (CLASSIFICATION.X_target, None, n, "n must be a positive integer")
            for n in (0, -1, 1.5, True, None)
        ],
        (CLASSIFICATION.X_target, None, 19, "n=19 exceeds the 18 rows"),
        (CLASSIFICATION.X_target, CLASSIFICATION.y_target, 1, "exceeds the 0 rows"),
        (CLASSIFICATION.X_target, CLASSIFICATION.y_target[1:], 1, "inconsistent"),
        (CLASSIFICATION.X_target[:, :3], None, 1, "3 features"),
        (np.where(CLASSIFICATION.X_target > 2, np.nan, CLASSIFICATION.X_target), None, 1, "NaN"),
    ],
)
def test_suggest_raises_value_error_for_invalid_input(X, y, n, message):
    with pytest.raises(ValueError, match=message):
        SOURCES["classification"][0].suggest(X, y, n=n)


def test_suggest_returns_positional_indices_and_is_absent_from_elm():
    frame = pd.DataFrame(
        CLASSIFICATION.X_source, columns=list("abcdefgh"), index=np.arange(300) + 1000
    )
    assert TELMOWAClassifier(32).fit(frame, CLASSIFICATION.y_source).suggest(frame, n=9).max() < 300
    assert not hasattr(ELMClassifier(), "suggest")
