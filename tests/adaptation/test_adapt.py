"""What `adapt` reads, changes and stores, and how it treats fixed parameters."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sklearn.exceptions import NotFittedError

from telm_owa import ELMClassifier, HiddenLayer, TELMOWAClassifier, TELMOWARegressor
from tests.support.assertions import assert_close
from tests.support.estimators import compute_scores
from tests.support.problems import make_classification_problem, make_regression_problem
from tests.support.property_tests import make_seeded_settings

PROBLEM = make_classification_problem()


@pytest.fixture
def source():
    return TELMOWAClassifier(100, random_state=0).fit(*PROBLEM.source)


def test_adapt_does_not_modify_source_model(source):
    before = pickle.dumps(source)
    adapted = source.adapt(PROBLEM.X_target, PROBLEM.y_target + 1, X_unlabeled=PROBLEM.X_test)
    assert adapted is not source
    assert pickle.dumps(source) == before


def test_repeated_adapt_starts_from_source(source):
    previously_adapted = source.adapt(
        PROBLEM.X_test, PROBLEM.y_test + 1, X_unlabeled=PROBLEM.X_target
    )
    direct, readapted = (
        compute_scores(model.adapt(*PROBLEM.target), PROBLEM.X_test)
        for model in (source, previously_adapted)
    )
    assert_array_equal(readapted, direct)


def test_adapt_raises_not_fitted_error_before_fit():
    with pytest.raises(NotFittedError):
        TELMOWAClassifier().adapt(*PROBLEM.target)


def test_model_size_does_not_grow_with_source_rows():
    small, large = (
        make_classification_problem(n_source).fit(TELMOWAClassifier(50, alpha=1))
        for n_source in (100, 3000)
    )
    assert len(pickle.dumps(large)) < len(pickle.dumps(small)) + 100


def test_refit_discards_adaptation():
    model = PROBLEM.fit(TELMOWAClassifier(100, random_state=0), PROBLEM.X_test).fit(*PROBLEM.source)
    assert not hasattr(model, "alpha_")
    source_only = ELMClassifier(100, random_state=0).fit(*PROBLEM.source)
    assert_array_equal(
        compute_scores(model, PROBLEM.X_test), compute_scores(source_only, PROBLEM.X_test)
    )


def test_model_size_does_not_grow_with_target_rows():
    small, large = (make_classification_problem(n_test=n_rows) for n_rows in (30, 6000))
    sizes = [
        len(pickle.dumps(problem.fit(TELMOWAClassifier(64), problem.X_test)))
        for problem in (small, large)
    ]
    assert sizes[1] < sizes[0] + 1000  # one model may store a corrected input scaling


@make_seeded_settings(max_examples=25)
@given(st.integers(-20, 20), st.integers(-20, 20), st.integers(-20, 20), st.integers(0, 9))
def test_adapt_is_invariant_to_scale_of_features_outputs_and_weights(
    x_exponent, y_exponent, weight_exponent, seed
):
    def predict_rescaled(x_scale, y_scale, weight):
        problem = make_regression_problem(300, 12, seed=seed)
        model = TELMOWARegressor(64, precision="double", random_state=0)
        model.fit(x_scale * problem.X_source, y_scale * problem.y_source, sample_weight=weight)
        adapted = model.adapt(
            x_scale * problem.X_target, y_scale * problem.y_target, sample_weight=weight
        )
        return adapted.predict(x_scale * problem.X_test) / y_scale

    actual = predict_rescaled(
        10.0**x_exponent, 10.0 ** np.array([y_exponent, 0]), 10.0**weight_exponent
    )
    assert_close(actual, predict_rescaled(1, 1, 1), 1e-5)


@pytest.mark.parametrize(
    "fixed_parameters",
    [
        {"alpha": 0.3},
        {"source_weight": 0.0},
        {"source_weight": 0.05},
        {"alignment_weight": 0.2},
        {"alpha": 0.3, "alignment_weight": 0.2},
        {"alignment": "paper"},
        {"fit_intercept": False},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("estimator_class", "problem"),
    [
        (TELMOWAClassifier, make_classification_problem(150, 30)),
        (TELMOWARegressor, make_regression_problem(150, 30)),
    ],
)
def test_fixed_parameters_are_kept_and_selected_ones_reproduce_scores(
    estimator_class, problem, fixed_parameters
):
    model = problem.fit(
        estimator_class(100, precision="double", random_state=0, **fixed_parameters)
    )
    fitted_parameters = {
        name: getattr(model, f"{name}_") for name in ("alpha", "source_weight", "alignment_weight")
    }
    assert all(
        fitted_parameters[name] == fixed_parameters[name]
        for name in fitted_parameters.keys() & fixed_parameters.keys()
    )
    assert model.score(*problem.test) > 0.85
    assert_close(
        compute_scores(model, problem.X_test),
        compute_scores(
            model.set_params(**fitted_parameters).adapt(*problem.target), problem.X_test
        ),
    )


@pytest.mark.parametrize(
    "new_parameters",
    [
        {"hidden": 65},
        {"hidden": HiddenLayer(64, activation="tanh")},
        {"source_alpha": 123.0},
        {"fit_intercept": False},
    ],
    ids=str,
)
def test_adapt_raises_value_error_after_source_parameter_changes(new_parameters):
    problem = make_classification_problem()
    source = TELMOWAClassifier(64).fit(*problem.source)
    source.set_params(hidden=HiddenLayer(64), source_alpha=source.source_alpha_).adapt(
        *problem.target
    )
    with pytest.raises(
        ValueError, match=f"{next(iter(new_parameters))} changed.*fit the source again"
    ):
        source.set_params(**new_parameters).adapt(*problem.target)
