"""DAELM-S, DAELM-T and SS-ELM."""

import numpy as np
import pytest

from telm_owa import DAELMSClassifier, DAELMTClassifier, ELMClassifier, HiddenLayer, SSELMClassifier
from tests.reference.closed_form import encode_labels, fit_daelm_s, fit_daelm_t, fit_ss_elm
from tests.reference.hidden_layer import compute_hidden_output
from tests.support.assertions import assert_close
from tests.support.estimators import compute_recall, list_auto_parameters
from tests.support.markers import parametrize_fit_intercept, parametrize_precision
from tests.support.problems import make_classification_problem

pytestmark = pytest.mark.usefixtures("large_input_paths")
PROBLEM = make_classification_problem(60, 12, 40)
parametrize_estimator_class = pytest.mark.parametrize(
    "estimator_class", [DAELMSClassifier, DAELMTClassifier, SSELMClassifier]
)


def compute_reference_scores(model, problem=PROBLEM):
    H_source, H_target, H_unlabeled = (
        compute_hidden_output(model.hidden_, X)
        for X in (problem.X_source, problem.X_target, problem.X_test)
    )
    Y_source, Y_target = (
        encode_labels(y, model.classes_) for y in (problem.y_source, problem.y_target)
    )
    parameters = {name: getattr(model, f"{name}_") for name in list_auto_parameters(type(model))}
    fit_reference, arguments = {
        DAELMSClassifier: (fit_daelm_s, [(H_source, Y_source), (H_target, Y_target)]),
        DAELMTClassifier: (fit_daelm_t, [(H_source, Y_source), (H_target, Y_target), H_unlabeled]),
        SSELMClassifier: (
            fit_ss_elm,
            [np.vstack([H_source, H_target]), np.vstack([Y_source, Y_target]), H_unlabeled],
        ),
    }[type(model)]
    return fit_reference(*arguments, fit_intercept=model.fit_intercept, **parameters).predict(
        H_unlabeled
    )


@parametrize_estimator_class
@parametrize_precision
@parametrize_fit_intercept
@pytest.mark.parametrize(("form", "value"), [("primal", 0.3), ("dual", 0.3), ("auto", "auto")])
def test_scores_match_reference(estimator_class, form, value, fit_intercept, precision):
    model = estimator_class(
        50, form=form, fit_intercept=fit_intercept, precision=precision, random_state=0
    )
    PROBLEM.fit(
        model.set_params(**dict.fromkeys(list_auto_parameters(estimator_class), value)),
        PROBLEM.X_test,
    )
    # SS-ELM computes the graph's cosines in float32.
    double_tolerance = 1e-6 if estimator_class is SSELMClassifier else 1e-8
    tolerance = double_tolerance if precision == "double" else 1e-4
    assert_close(
        model.decision_function(PROBLEM.X_test), compute_reference_scores(model), tolerance
    )


@pytest.mark.parametrize("n_features", [2, 30])
def test_quantized_neighbor_search_keeps_nearest_neighbors(n_features):
    problem = make_classification_problem(60, 12, 700, n_features=n_features)
    layer = HiddenLayer(256, scaling="center")
    model = SSELMClassifier(layer, alpha=0.3, graph_weight=3, precision="double", random_state=0)
    assert_close(
        problem.fit(model, problem.X_test).decision_function(problem.X_test),
        compute_reference_scores(model, problem),
        1e-4,
    )


@parametrize_estimator_class
def test_default_baseline_beats_source_only_model(estimator_class):
    def compute_improvement(problem):
        adapted = problem.fit(estimator_class(200, random_state=0), problem.X_test)
        source_only = ELMClassifier(200, random_state=0)
        return adapted.score(*problem.test) - source_only.fit(*problem.source).score(*problem.test)

    problems = [make_classification_problem(60, 12, 300, seed=seed) for seed in range(60)]
    assert np.mean([compute_improvement(problem) for problem in problems]) > 0.02


@pytest.mark.parametrize("estimator_class", [DAELMSClassifier, DAELMTClassifier])
def test_fit_without_target_equals_source_elm(estimator_class):
    adapted, source_only = (
        model_class(50, random_state=0).fit(*PROBLEM.source)
        for model_class in (estimator_class, ELMClassifier)
    )
    assert_close(
        adapted.decision_function(PROBLEM.X_test), source_only.decision_function(PROBLEM.X_test)
    )


@parametrize_estimator_class
def test_target_only_class_is_learned(estimator_class):
    def fit_and_compute_recall(problem):
        problem = problem.drop_source_class(2)
        model = problem.fit(estimator_class(100, random_state=0), problem.X_test)
        return compute_recall(model, problem, 2)

    problems = [make_classification_problem(60, 12, 150, seed=seed) for seed in range(8)]
    assert np.mean([fit_and_compute_recall(problem) for problem in problems]) > 0.5
