"""With precision="double", scores are within 1e-8 of the closed-form reference."""

import numpy as np
import pytest
from sklearn.base import is_classifier

from telm_owa import ELMClassifier, ELMRegressor, HiddenLayer, TELMOWAClassifier, TELMOWARegressor
from tests.reference.closed_form import encode_labels, fit_elm, fit_telm_owa
from tests.reference.hidden_layer import compute_hidden_output
from tests.support.assertions import assert_close
from tests.support.estimators import FIXED_PARAMETERS
from tests.support.markers import parametrize_alignment, parametrize_fit_intercept, parametrize_form
from tests.support.problems import (
    make_classification_problem,
    make_problem_for,
    make_regression_problem,
)

pytestmark = pytest.mark.usefixtures("large_input_paths")
parametrize_telm_owa_class = pytest.mark.parametrize(
    "estimator_class", [TELMOWAClassifier, TELMOWARegressor]
)


def make_double_model(estimator_class, n_hidden, **parameters):
    layer = HiddenLayer(n_hidden, scaling="center", random_state=0)
    return estimator_class(layer, precision="double", **parameters)


def encode_domain(model, X, y):
    Y = encode_labels(y, model.classes_) if is_classifier(model) else y
    return compute_hidden_output(model.hidden_, X), Y


def assert_matches_reference(model, reference, X):
    H = compute_hidden_output(model.hidden_, X)
    expected = reference.predict(H)
    assert_close(H @ model.output_weights_ + model.intercept_, expected)
    if not is_classifier(model):
        assert_close(model.predict(X), expected)
    else:
        assert_close(
            model.decision_function(X), expected[:, 1] if len(expected.T) == 2 else expected
        )


def assert_telm_owa_matches(model, problem, sample_weights=(None, None)):
    reference = fit_telm_owa(
        encode_domain(model, problem.X_source, problem.y_source),
        encode_domain(model, problem.X_target, problem.y_target),
        **{name: getattr(model, f"{name}_") for name in FIXED_PARAMETERS},
        alignment=model.alignment,
        fit_intercept=model.fit_intercept,
        is_classification=is_classifier(model),
        sample_weights=sample_weights,
    )
    assert_matches_reference(model, reference, problem.X_test)


@parametrize_form
@parametrize_fit_intercept
@pytest.mark.parametrize("estimator_class", [ELMClassifier, ELMRegressor])
@pytest.mark.parametrize(
    ("n_rows", "n_hidden"),
    [(1, 1), (1, 128), (127, 1), (127, 129), (128, 128), (129, 127), (1100, 40)],
)
def test_elm_matches_reference(n_rows, n_hidden, estimator_class, fit_intercept, form):
    model = make_double_model(
        estimator_class, n_hidden, alpha=0.1, fit_intercept=fit_intercept, form=form
    )
    problem = make_problem_for(model, n_rows)
    model.fit(*problem.source)
    assert model.form_ == form
    assert_matches_reference(
        model,
        fit_elm(*encode_domain(model, problem.X_source, problem.y_source), 0.1, fit_intercept),
        problem.X_test,
    )


@parametrize_form
@parametrize_fit_intercept
@parametrize_alignment
@parametrize_telm_owa_class
@pytest.mark.parametrize(
    ("n_source", "n_target", "n_hidden"),
    [(127, 129, 128), (128, 127, 129), (129, 128, 127), (40, 3, 1), (3, 3, 20)],
)
def test_telm_owa_matches_reference(
    n_source, n_target, n_hidden, estimator_class, alignment, fit_intercept, form
):
    model = make_double_model(
        estimator_class,
        n_hidden,
        **FIXED_PARAMETERS,
        alignment=alignment,
        fit_intercept=fit_intercept,
        form=form,
    )
    problem = make_problem_for(model, n_source, n_target)
    assert_telm_owa_matches(problem.fit(model), problem)


@parametrize_form
@parametrize_fit_intercept
@pytest.mark.parametrize("row_counts", [(1, 1), (1, 9), (60, 1)])
def test_single_row_domains_match_reference(row_counts, fit_intercept, form):
    problem = make_regression_problem(*row_counts)
    model = make_double_model(
        TELMOWARegressor, 20, **FIXED_PARAMETERS, fit_intercept=fit_intercept, form=form
    )
    assert_telm_owa_matches(problem.fit(model), problem)


@parametrize_fit_intercept
@parametrize_alignment
@pytest.mark.parametrize("n_classes", [2, 33, 70])
def test_two_and_many_classes_match_reference(n_classes, alignment, fit_intercept):
    problem = make_classification_problem(200, 70, n_classes=n_classes)
    model = make_double_model(
        TELMOWAClassifier, 80, **FIXED_PARAMETERS, alignment=alignment, fit_intercept=fit_intercept
    )
    assert_telm_owa_matches(problem.fit(model), problem)


@parametrize_alignment
@parametrize_telm_owa_class
@pytest.mark.parametrize(
    "parameters",
    [
        {"alpha": 0.1},
        {"source_weight": 0.1, "source_alpha": 1},
        FIXED_PARAMETERS | {"source_weight": 0},
        FIXED_PARAMETERS | {"alignment_weight": 0},
        FIXED_PARAMETERS | {"source_weight": 0, "alignment_weight": 0},
        FIXED_PARAMETERS | {"source_weight": 100, "alignment_weight": 1000},
    ],
)
def test_fitted_hyperparameters_are_those_used_in_solve(parameters, estimator_class, alignment):
    model = make_double_model(estimator_class, 40, alignment=alignment, **parameters)
    problem = make_problem_for(model)
    assert_telm_owa_matches(problem.fit(model), problem)
    assert all(getattr(model, f"{name}_") == value for name, value in parameters.items())


@parametrize_form
@parametrize_fit_intercept
@parametrize_telm_owa_class
@pytest.mark.usefixtures("hidden_output_storage")
def test_weighted_fit_matches_reference(estimator_class, fit_intercept, form):
    model = make_double_model(
        estimator_class, 40, **FIXED_PARAMETERS, fit_intercept=fit_intercept, form=form
    )
    problem = make_problem_for(model)
    weights = np.random.default_rng(0).lognormal(size=len(problem.y_source) + len(problem.y_target))
    assert_telm_owa_matches(
        problem.fit(model, sample_weight=weights),
        problem,
        np.split(weights, [len(problem.y_source)]),
    )


@parametrize_fit_intercept
def test_linearly_dependent_outputs_match_reference(fit_intercept):
    problem = make_regression_problem().map_labels(
        lambda y: np.column_stack([y, y.sum(axis=1), 0 * y[:, 0]])
    )
    assert_telm_owa_matches(
        problem.fit(
            make_double_model(TELMOWARegressor, 40, **FIXED_PARAMETERS, fit_intercept=fit_intercept)
        ),
        problem,
    )


@pytest.mark.parametrize(("n_rows", "form"), [(29, "dual"), (30, "primal")])
def test_auto_form_selects_smaller_system(n_rows, form):
    assert make_classification_problem(n_rows, 60).fit(TELMOWAClassifier(30)).form_ == form


@parametrize_telm_owa_class
@pytest.mark.parametrize("has_unlabeled", [False, True])
def test_adapt_equals_fit_on_stacked_domains(estimator_class, has_unlabeled):
    model = estimator_class(64, random_state=0)
    problem = make_problem_for(model)
    unlabeled = problem.X_test if has_unlabeled else None
    adapted = model.fit(*problem.source).adapt(*problem.target, X_unlabeled=unlabeled)
    np.testing.assert_array_equal(
        adapted.output_weights_, problem.fit(model, unlabeled).output_weights_
    )
    np.testing.assert_array_equal(adapted.predict(problem.X_test), model.predict(problem.X_test))
