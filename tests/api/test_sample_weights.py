"""`sample_weight` and `class_weight`."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.utils.class_weight import compute_sample_weight

from telm_owa import (
    DAELMSClassifier,
    DAELMTClassifier,
    ELMClassifier,
    ELMRegressor,
    HiddenLayer,
    SSELMClassifier,
    TELMOWAClassifier,
)
from tests.support.assertions import assert_close
from tests.support.estimators import ESTIMATOR_CLASSES, compute_scores, list_auto_parameters
from tests.support.problems import make_classification_problem, make_problem_for


@pytest.mark.parametrize(
    "estimator_class",
    [
        estimator_class
        for estimator_class in ESTIMATOR_CLASSES
        if estimator_class is not SSELMClassifier
    ],
)
@pytest.mark.parametrize("scaling", ["standard", "hellinger"])
def test_integer_weights_are_equivalent_to_repeated_rows(estimator_class, scaling):
    fixed = dict.fromkeys(list_auto_parameters(estimator_class), 0.3)
    model = estimator_class(
        HiddenLayer(40, scaling=scaling), precision="double", random_state=0, **fixed
    )
    problem = make_problem_for(model)
    X, y, sample_domain = problem.stack()
    counts = np.random.default_rng(0).integers(0, 4, len(y))

    def fit_and_compute_scores(indices, **options):
        if estimator_class not in (ELMClassifier, ELMRegressor):
            options["sample_domain"] = sample_domain[indices]
        return compute_scores(model.fit(X[indices], y[indices], **options), problem.X_test)

    indices = np.arange(len(y))
    assert_close(
        fit_and_compute_scores(indices, sample_weight=counts),
        fit_and_compute_scores(indices.repeat(counts)),
    )


def test_sample_weights_scale_relative_to_graph_weight():
    def fit_and_compute_scores(factor):
        model = SSELMClassifier(40, alpha=factor, graph_weight=factor, precision="double")
        model.set_params(random_state=0)
        return compute_scores(
            problem.fit(model, problem.X_test, sample_weight=factor), problem.X_test
        )

    problem = make_classification_problem()
    assert_close(fit_and_compute_scores(4), fit_and_compute_scores(1))


@pytest.mark.parametrize("estimator_class", [TELMOWAClassifier, DAELMTClassifier, SSELMClassifier])
def test_unlabeled_row_with_zero_weight_is_ignored(estimator_class):
    problem = make_classification_problem()
    model = estimator_class(40, random_state=0)
    expected = compute_scores(problem.fit(model, problem.X_test[:50]), problem.X_test)
    weights = (
        np.arange(len(problem.stack(problem.X_test)[1]))
        < len(problem.y_source) + len(problem.y_target) + 50
    )
    assert_close(
        compute_scores(problem.fit(model, problem.X_test, sample_weight=weights), problem.X_test),
        expected,
        1e-4,
    )


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5}, {0: 2, 1: 0.5}])
@pytest.mark.parametrize("estimator_class", [ELMClassifier, DAELMSClassifier, TELMOWAClassifier])
def test_class_weight_is_equivalent_to_sample_weight(estimator_class, class_weight):
    problem = make_classification_problem()
    y = np.minimum(problem.y_source, 1)
    model = estimator_class(40, random_state=0)
    reference = clone(model).fit(
        problem.X_source, y, sample_weight=compute_sample_weight(class_weight, y)
    )
    model.set_params(class_weight=class_weight).fit(problem.X_source, y)
    assert_close(compute_scores(model, problem.X_test), compute_scores(reference, problem.X_test))


def test_adapt_applies_sample_weight_to_target_rows():
    problem = make_classification_problem()
    weights = np.linspace(0, 3, len(problem.y_target))
    model = TELMOWAClassifier(40, random_state=0)
    adapted = model.fit(*problem.source).adapt(*problem.target, sample_weight=weights)
    problem.fit(model, sample_weight=np.concatenate([np.ones(len(problem.y_source)), weights]))
    assert_close(compute_scores(adapted, problem.X_test), compute_scores(model, problem.X_test))
