"""Validation across groups, against explicit refits without each group."""

from copy import copy

import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator

from telm_owa import (
    ELMClassifier,
    ELMRegressor,
    HiddenLayer,
    TELMOWAClassifier,
    TELMOWARegressor,
)
from tests.reference.closed_form import fit_elm
from tests.reference.hidden_layer import compute_hidden_output
from tests.support.assertions import assert_close, assert_same_scores
from tests.support.estimators import FIXED_PARAMETERS
from tests.support.markers import parametrize_fit_intercept
from tests.support.problems import make_grouped_problem


def compute_out_of_group_residuals(H, Y, groups, alpha, fit_intercept=True, sample_weight=None):
    sample_weight = np.ones(len(H)) if sample_weight is None else sample_weight
    residuals = np.empty_like(Y)
    for group in np.unique(groups):
        train = groups != group
        model = fit_elm(H[train], Y[train], alpha, fit_intercept, sample_weight[train])
        residuals[~train] = Y[~train] - model.predict(H[~train])
    return residuals


@pytest.mark.parametrize("n_hidden", [12, 32, 128])
@parametrize_fit_intercept
def test_stored_group_statistics_match_explicit_refits(n_hidden, fit_intercept):
    X, y, groups = make_grouped_problem(6, 15)
    Y, weights = np.c_[y, 100 * np.sin(X[:, 0])], 1 + np.arange(90) % 3
    model = TELMOWARegressor(n_hidden, source_alpha=0.3, fit_intercept=fit_intercept)
    statistics = model.fit(X, Y, sample_weight=weights, groups=groups)._state.source.statistics
    H = compute_hidden_output(model.hidden_, X)
    residuals = compute_out_of_group_residuals(H, Y, groups, 0.3, fit_intercept, weights)

    def compute_group_means(values):
        return np.array([np.average(values, 0, weights * (groups == group)) for group in groups])

    def compute_fraction(values):
        return weights @ values**2 / (weights @ (Y - np.average(Y, 0, weights)) ** 2)

    errors = compute_fraction(residuals)
    within = compute_fraction(residuals - compute_group_means(residuals))
    between = compute_fraction(compute_group_means(Y) - np.average(Y, 0, weights))
    assert_close(statistics.out_of_group_errors, errors, 1e-6)
    assert_close(statistics.loo_errors, np.minimum((90 * within + errors) / 85, 1), 1e-6)
    assert_close(statistics.group_mean_variance, between, 1e-6)


def test_selected_alpha_minimizes_out_of_group_error():
    X, y, groups = make_grouped_problem(10, 12)
    layer = FrozenEstimator(HiddenLayer(80, random_state=0).fit(X, y))
    alpha = ELMRegressor(layer).fit(X, y, groups=groups).alpha_

    def compute_cost(log10_factor):
        residuals = compute_out_of_group_residuals(
            layer.transform(X), y[:, None], groups, alpha * 10**log10_factor
        )
        return np.log(np.mean(residuals**2)) - 0.02 * log10_factor

    assert compute_cost(0) < min(map(compute_cost, [-3, -2, -1, -0.5, 0.5, 1, 2])) + 0.02


@pytest.mark.parametrize(("group_count", "rows_per_group"), [(20, 40), (60, 30), (400, 3)])
def test_groups_improve_error_and_coverage_in_new_groups(group_count, rows_per_group):
    X_test, y_test, _ = make_grouped_problem(300, 3, seed=9)

    def compute_metrics(seed):
        X, y, groups = make_grouped_problem(group_count, rows_per_group, seed)
        pooled = ELMRegressor(512, random_state=0).fit(X, y)
        model = ELMRegressor(512, random_state=0).fit(X, y, groups=groups)
        predictions, std = model.predict(X_test, return_std=True)
        coverage = np.mean(np.abs(predictions - y_test) < 1.645 * std)
        return model.score(X_test, y_test), pooled.score(X_test, y_test), coverage

    # With 20 groups, one draw's out-of-group error is a noisy estimate.
    score, pooled_score, coverage = np.mean([compute_metrics(seed) for seed in range(4)], axis=0)
    assert score > max(pooled_score - 0.01, 0.3)
    assert 0.8 < coverage < 0.99


def test_groups_calibrate_a_classifier_without_changing_its_scores():
    X, y, groups = make_grouped_problem(20, 40)
    X_test, y_test, _ = make_grouped_problem(300, 3, seed=1)
    pooled = ELMClassifier(512, random_state=0).fit(X, y > 0)
    model = ELMClassifier(512, random_state=0).fit(X, y > 0, groups=groups)
    assert_same_scores(model, pooled, X_test, 0)
    accuracy = model.score(X_test, y_test > 0)
    gaps = [each.predict_proba(X_test).max(axis=1).mean() - accuracy for each in (model, pooled)]
    assert abs(gaps[0]) < gaps[1] / 2


@pytest.mark.parametrize("estimator_class", [TELMOWAClassifier, TELMOWARegressor])
def test_groups_do_not_change_scores_for_given_parameters(estimator_class):
    X, y, groups = make_grouped_problem(6, 20)
    hidden = HiddenLayer(32, scaling="standard", random_state=0)
    models = [
        estimator_class(hidden, **FIXED_PARAMETERS).fit(X, y.round(), groups=each)
        for each in (groups, None)
    ]
    assert_same_scores(*models, X, 0)
    assert_same_scores(*(model.adapt(X[:9] + 1, y[:9].round()) for model in models), X, 0)


def test_learned_prior_is_a_distribution_that_keeps_every_candidate():
    X, y, groups = make_grouped_problem(12, 30)
    model = TELMOWARegressor(64, random_state=0).fit(X, y, groups=groups)
    log_prior = model._state.source.statistics.log_prior
    assert np.isfinite(log_prior).all()
    assert np.exp(log_prior).sum() == pytest.approx(1)


def test_learned_prior_expects_a_smaller_source_scale_if_slopes_differ_between_groups():
    X, _, groups = make_grouped_problem(16, 30)
    noise = np.random.default_rng(1).normal(0, 0.1, len(X))

    def compute_mean_source_scale(slopes):
        model = TELMOWARegressor(64, random_state=0)
        model.fit(X[:, :2], slopes * X[:, 0] + noise, groups=groups)
        prior = np.exp(model._state.source.statistics.log_prior)
        return prior.sum(axis=0) @ np.linspace(0, 1, prior.shape[1])

    assert compute_mean_source_scale(2 * (groups % 2)) < compute_mean_source_scale(1) - 0.1


def test_learned_prior_improves_adaptation_to_groups_that_differ_by_an_offset():
    X, y, groups = make_grouped_problem(24, 20)
    learned = TELMOWARegressor(64, random_state=0).fit(X[:, :2], y, groups=groups)
    default = copy(learned)
    default._replace_state_field(["source", "statistics", "log_prior"], np.empty((0, 0)))
    targets = [make_grouped_problem(1, 100, seed)[:2] for seed in range(1, 21)]

    def compute_mean_score(source):
        return np.mean([source.adapt(X[:3, :2], y[:3]).score(X[:, :2], y) for X, y in targets])

    assert compute_mean_score(learned) > compute_mean_score(default)
