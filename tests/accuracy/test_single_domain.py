"""Fits on one domain, with unpreprocessed features."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_wine, make_circles, make_friedman1
from sklearn.linear_model import RidgeClassifier, RidgeCV

from telm_owa import ELMClassifier, ELMRegressor
from tests.support.markers import parametrize_container, parametrize_form
from tests.support.problems import make_classification_problem, make_linear_problem


def compute_test_score(estimator_class, X, y):
    return estimator_class(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2])


def test_classifier_separates_concentric_circles():
    X, y = make_circles(600, noise=0.08, factor=0.5, random_state=0)
    assert compute_test_score(ELMClassifier, X, y) > 0.97


def test_regressor_fits_sinc_function():
    x = np.random.default_rng(0).uniform(-10, 10, 600)
    assert compute_test_score(ELMRegressor, x[:, None], np.sinc(x / np.pi)) > 0.99


def test_classifier_handles_one_hot_and_large_valued_columns():
    rng = np.random.default_rng(0)
    category, income = rng.integers(0, 6, 600), rng.normal(5e4, 2e4, 600)
    X = np.column_stack([np.eye(6)[category], income, rng.normal(1e9, 1e7, 600)])
    assert compute_test_score(ELMClassifier, X, (income > 5e4) ^ (category < 2)) > 0.9


@pytest.mark.parametrize("load_dataset", [load_wine, load_breast_cancer])
def test_classifier_handles_unscaled_tabular_data(load_dataset):
    assert compute_test_score(ELMClassifier, *load_dataset(return_X_y=True)) > 0.93


def test_identical_rows_predict_majority_class():
    X = np.full((9, 3), 0.1)
    assert ELMClassifier(20).fit(X, [0, 1, 1] * 3).predict(X).tolist() == [1] * 9


@parametrize_form
def test_zero_alpha_interpolates_training_rows(form):
    problem = make_classification_problem(30)
    model = ELMClassifier(100, alpha=0, form=form, random_state=0).fit(*problem.source)
    assert model.score(*problem.source) == 1


@parametrize_container
@pytest.mark.parametrize("outlier_indices", [[0], [5], [7], range(3, 600, 50)])
def test_regressor_is_robust_to_feature_outliers(outlier_indices, container):
    X, y = make_friedman1(900, noise=0.5, random_state=0)
    X[outlier_indices, 0] = 9999
    model = ELMRegressor(512, random_state=0).fit(container(X[:600]), y[:600])
    assert model.score(X[600:], y[600:]) > 0.88


@pytest.mark.parametrize(
    "weights",
    [
        np.random.default_rng(0).lognormal(0, 2, 600),
        np.r_[1e6, np.ones(599)],
        np.r_[np.ones(300), np.full(300, 1e-30)],
    ],
    ids=["lognormal", "one dominant row", "half negligible"],
)
def test_regressor_handles_uneven_sample_weights(weights):
    problem = make_linear_problem(1)
    model = ELMRegressor(256, random_state=0).fit(*problem.source, sample_weight=weights)
    assert model.score(*problem.test) > 0.97


def test_classifier_fits_one_row_per_class():
    problem = make_classification_problem(6, n_classes=6)
    assert ELMClassifier(random_state=0).fit(*problem.source).score(*problem.source) == 1


def test_classifier_matches_ridge_on_300_classes():
    problem = make_classification_problem(1500, 1, 1500, n_features=60, n_classes=300, noise=1.3)
    X = problem.X_source[:900]
    y = problem.y_source[:900]
    X_test = problem.X_source[900:]
    y_test = problem.y_source[900:]
    accuracy = ELMClassifier(random_state=0).fit(X, y).score(X_test, y_test)
    assert accuracy > RidgeClassifier().fit(X, y).score(X_test, y_test) - 0.03


@pytest.mark.parametrize("n_features", [3, 40, 400])
def test_regressor_matches_ridge_on_linear_function(n_features):
    X = np.random.default_rng(0).normal(size=(2500, n_features))
    y = np.random.default_rng(1).normal(
        X @ np.random.default_rng(2).normal(size=n_features) / np.sqrt(n_features), 0.2
    )
    X[2000:] *= 2  # outside the training range
    y[2000:] *= 2
    model, linear = (
        estimator.fit(X[:2000], y[:2000]) for estimator in (ELMRegressor(random_state=0), RidgeCV())
    )
    assert model.score(X[2000:], y[2000:]) > linear.score(X[2000:], y[2000:]) - 0.01
