"""HiddenLayer's output, weights and input scaling against their formulas."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from telm_owa import HiddenLayer
from tests.reference.hidden_layer import ACTIVATIONS, build_input_weights, compute_hidden_output
from tests.support.assertions import assert_close
from tests.support.markers import parametrize_container
from tests.support.problems import make_classification_problem

SCALINGS = ["hellinger", "center", "standard", "l2", None]
PROBLEM = make_classification_problem()


@parametrize_container
@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize("weights", ["orthogonal", "normal", "uniform"])
def test_transform_matches_reference(weights, activation, scaling, container):
    X = np.where(PROBLEM.X_source > 0.5, 0, PROBLEM.X_source)
    X[3] = 0
    layer = HiddenLayer(70, weights=weights, activation=activation, scaling=scaling, random_state=0)
    assert_close(layer.fit_transform(container(X)), compute_hidden_output(layer, X), 1e-12)


@pytest.mark.parametrize("n_hidden", [1, 127, 128, 129, 600])
@pytest.mark.parametrize("n_features", [1, 64, 65, 128, 129, 513])
def test_orthogonal_weights_match_dense_hadamard_product(n_features, n_hidden):
    X = np.random.default_rng(n_features).normal(size=(9, n_features))
    layer = HiddenLayer(n_hidden, random_state=0).fit(X)
    assert_close(layer.transform(X), compute_hidden_output(layer, X), 1e-12)


def test_sparse_and_dense_wide_inputs_give_same_output():
    X = sparse.random(6, 20_000, 0.01, "csr", random_state=0)
    layer = HiddenLayer(50, scaling="l2", random_state=0).fit(X)
    assert_close(layer.transform(X), layer.transform(X.toarray()), 1e-12)
    assert layer.transform(X).std(axis=0).min() > 0


def test_orthogonal_weights_are_orthogonal_with_std_equal_to_gain():
    layer = HiddenLayer(64, gain=3, random_state=0).fit(np.eye(64))
    W = build_input_weights(layer)
    assert_close(W.T @ W, 9 * 64 * np.eye(64), 1e-12)


def test_uniform_weights_and_biases_span_their_ranges():
    layer = HiddenLayer(500, weights="uniform", random_state=0).fit(PROBLEM.X_source)
    ranges = [(values.min(), values.max()) for values in (layer.weights_, layer.bias_)]
    assert_allclose(ranges, [(-1, 1), (0, 1)], atol=0.02)


@pytest.mark.parametrize("scaling", ["hellinger", "center", "standard"])
@pytest.mark.parametrize("factor", [1e-30, 1, 1e30])
def test_scaled_input_has_zero_mean_and_unit_mean_squared_norm(scaling, factor):
    X = factor * (PROBLEM.X_source * np.arange(1, 9) + 1000)
    scaled = HiddenLayer(4, scaling=scaling).fit(X).scale_input(X)
    assert_allclose(scaled.mean(axis=0), 0, atol=1e-9)
    assert_allclose(np.sum(scaled**2, axis=1).mean(), 1)


def test_nearly_constant_source_column_is_not_amplified():
    X = PROBLEM.X_source.copy()
    X[:, 0] = 0
    X[0, 0] = 1e-6
    layer = HiddenLayer(4, scaling="standard").fit(X)
    assert np.abs(layer.scale_input(PROBLEM.X_target)).max() < 10
