"""The source's search against explicit leave-one-out refits, and its invariances."""

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from telm_owa import ELMClassifier, ELMRegressor, HiddenLayer, TELMOWARegressor
from tests.reference.closed_form import compute_loo_scores
from tests.reference.hidden_layer import compute_hidden_output
from tests.support.assertions import assert_close
from tests.support.markers import parametrize_fit_intercept
from tests.support.problems import make_classification_problem, make_regression_problem

# The primal form without linear nodes, the primal form with them, and the dual form.
parametrize_hidden_size = pytest.mark.parametrize("n_hidden", [12, 32, 80])


@parametrize_hidden_size
@parametrize_fit_intercept
def test_selected_alpha_minimizes_loo_error(n_hidden, fit_intercept):
    X, Y, *_ = make_regression_problem(60)
    Y = np.random.default_rng(0).normal(Y, 0.3) * [1, 100]
    layer = FrozenEstimator(HiddenLayer(n_hidden, random_state=0).fit(X, Y))
    model = ELMRegressor(layer, fit_intercept=fit_intercept).fit(X, Y)

    def compute_objective(log10_factor):
        loo_scores = compute_loo_scores(
            layer.transform(X), Y, model.alpha_ * 10**log10_factor, fit_intercept
        )
        return np.log(np.mean((loo_scores - Y) ** 2 / Y.var(axis=0))) - 0.02 * log10_factor

    assert compute_objective(0) < min(map(compute_objective, [-3, -2, -1, -0.5, 0.5, 1, 2])) + 0.01


@parametrize_hidden_size
def test_stored_loo_error_matches_explicit_refits(n_hidden):
    X, Y, *_ = make_regression_problem(60)
    weights = 1 + np.arange(60) % 3
    model = TELMOWARegressor(n_hidden, source_alpha=0.02).fit(X, Y, sample_weight=weights)
    loo_scores = compute_loo_scores(
        compute_hidden_output(model.hidden_, X), Y, 0.02, sample_weight=weights
    )
    variances = np.diag(np.cov(Y.T, aweights=weights, ddof=0))
    expected = np.average((loo_scores - Y) ** 2, 0, weights) / variances
    assert_close(model._state.source.statistics.loo_errors, expected, 1e-6)


def test_search_does_not_depend_on_row_order():
    problem, order = make_classification_problem(3000), np.random.default_rng(0).permutation(3000)
    first = ELMClassifier(256, precision="double", random_state=0).fit(*problem.source)
    second = clone(first).fit(problem.X_source[order], problem.y_source[order])
    assert_close(
        second.decision_function(problem.X_test), first.decision_function(problem.X_test), 1e-6
    )


@pytest.mark.parametrize("noise", [0.01, 0.1, 0.5])
def test_search_matches_loo_error_and_is_stable_under_rounding_of_features(noise):
    """With noise=0.01 the selected alpha is too small for a search in float32."""
    X = make_regression_problem(90).X_source
    y = np.random.default_rng(0).normal(np.sin(X[:, 0]) + X[:, 1], noise)
    model = TELMOWARegressor(256, precision="double", random_state=0).fit(X, y)
    H = compute_hidden_output(model.hidden_, X)
    stored_error = model._state.source.statistics.loo_errors[0]
    # The stored error belongs to a grid point whose log10(alpha) is within 0.5 of source_alpha_'s.
    alphas = model.source_alpha_ * np.logspace(-0.5, 0.5, 5)
    loo_errors = [
        np.mean((compute_loo_scores(H, y[:, None], alpha)[:, 0] - y) ** 2) for alpha in alphas
    ]
    assert 0.95 * min(loo_errors) < stored_error * y.var() < 1.05 * max(loo_errors)
    perturbed = clone(model).fit(X * np.random.default_rng(1).normal(1, 1e-9, X.shape), y)
    assert_close(perturbed.predict(X), model.predict(X), 1e-7)


def test_selected_scaling_does_not_depend_on_seed():
    problem = make_classification_problem(400, n_features=70, noise=3)
    layers = [
        HiddenLayer(128, random_state=seed).fit(np.exp(problem.X_source / 3), problem.y_source)
        for seed in range(5)
    ]
    assert all((layer.scale_ == layers[0].scale_).all() for layer in layers)
