"""The default `adapt` against the dense Gaussian process reference."""

import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator

from telm_owa import HiddenLayer, TELMOWAClassifier, TELMOWARegressor
from tests.reference.gaussian_process import GaussianProcessReference
from tests.support.assertions import assert_close
from tests.support.estimators import compute_scores
from tests.support.markers import parametrize_container
from tests.support.problems import make_classification_problem, make_regression_problem


def add_outlier(problem):
    problem.y_target[3] += 5
    return problem


def replace_target_y(problem, function):
    return problem._replace(y_target=function(problem.y_target))


GAINS = np.array([4, 0.3, 3, 0.2, 1, 2, 0.5, 1])
REFERENCE_CASES = {
    # The problem, whether X_test is passed as X_unlabeled, and the expected corrections.
    "regression": (make_regression_problem(80, 12, 60), False, "none"),
    "regression with an outlier": (add_outlier(make_regression_problem(80, 12, 60)), False, "none"),
    "regression with an offset": (
        make_regression_problem(80, 12, 60).add_drift(5),
        False,
        "offset",
    ),
    "regression with gains": (
        make_regression_problem(80, 12, 60).add_drift(5, GAINS[:4]),
        True,
        "moments",
    ),
    "regression with a large offset of y": (
        replace_target_y(make_regression_problem(80, 12, 60), lambda y: y + 300),
        False,
        "none, offset of y",
    ),
    "regression with another unit of y": (
        replace_target_y(make_regression_problem(80, 12, 60), lambda y: y * [1, 1000]),
        False,
        "none, unit of y",
    ),
    "classification with another unit of X": (
        make_classification_problem(80, 40, 60).add_drift(0, 1e-3),
        False,
        "moments",
    ),
    "classification with an offset": (
        make_classification_problem(80, 12, 60).add_drift(3),
        False,
        "offset",
    ),
    "a class without labels": (
        make_classification_problem(80, 2, 60).add_drift(3),
        False,
        "offset",
    ),
    "classification with a graph": (
        make_classification_problem(80, 12, 60).add_drift(3),
        True,
        "offset",
    ),
    "classification with gains": (
        make_classification_problem(80, 24, 60, noise=0.4).add_drift(3, GAINS**2),
        True,
        "moments",
    ),
}


@parametrize_container
@pytest.mark.parametrize(
    ("form", "is_frozen"), [("primal", False), ("dual", False), ("auto", True)]
)
@pytest.mark.parametrize("case", REFERENCE_CASES)
def test_scores_match_reference(case, form, is_frozen, container):
    problem, has_unlabeled, expected_correction = REFERENCE_CASES[case]
    layer = HiddenLayer(64, random_state=0)
    estimator_class = TELMOWAClassifier if problem.y_source.ndim == 1 else TELMOWARegressor
    hidden = FrozenEstimator(layer.fit(*problem.source)) if is_frozen else layer
    source = estimator_class(hidden, source_alpha=0.3, form=form, precision="double").fit(
        container(problem.X_source), problem.y_source
    )
    assert source.hidden_.n_linear_ > 0
    weights = np.random.default_rng(0).uniform(1, 5, len(problem.y_target))
    unlabeled = problem.X_test if has_unlabeled else None
    expected, correction = GaussianProcessReference(source.hidden_, 0.3, *problem.source).adapt(
        problem.X_target, problem.y_target, weights, unlabeled, problem.X_test, not is_frozen
    )
    is_expected_available = not is_frozen or expected_correction.startswith("none")
    assert correction == (expected_correction if is_expected_available else "none")
    X_unlabeled = container(problem.X_test) if has_unlabeled else None
    model = source.adapt(
        container(problem.X_target),
        problem.y_target,
        X_unlabeled=X_unlabeled,
        sample_weight=weights,
    )
    assert_close(compute_scores(model, problem.X_test), expected, 1e-6)
    assert_close(
        model.hidden_.transform(problem.X_test) @ model.output_weights_ + model.intercept_,
        expected,
        1e-6,
    )


# The core smooths few labeled rows and many with different algorithms.
@pytest.mark.parametrize("n_target", [12, 40])
def test_scores_on_larger_graph_match_reference(n_target):
    problem = make_classification_problem(80, n_target, 300).add_drift(1)
    layer = FrozenEstimator(HiddenLayer(160, random_state=0).fit(*problem.source))
    source = TELMOWAClassifier(layer, source_alpha=0.3, precision="double").fit(*problem.source)
    expected, _ = GaussianProcessReference(source.hidden_, 0.3, *problem.source).adapt(
        problem.X_target, problem.y_target, np.ones(n_target), problem.X_test, problem.X_test, False
    )
    assert_close(
        compute_scores(source.adapt(*problem.target, X_unlabeled=problem.X_test), problem.X_test),
        expected,
        1e-6,
    )
