"""HiddenLayer's parameters, alone and inside an estimator."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.frozen import FrozenEstimator

from telm_owa import ELMClassifier, HiddenLayer, TELMOWAClassifier
from tests.support.assertions import assert_close
from tests.support.estimators import FIXED_PARAMETERS
from tests.support.problems import make_classification_problem

PROBLEM = make_classification_problem()


def test_user_weights_are_copied_and_used_unchanged():
    W, b = np.ones((8, 5)), np.arange(5.0)
    layer = HiddenLayer(weights=W, bias=b, scaling=None, activation="tanh").fit(PROBLEM.X_source)
    expected = np.tanh(PROBLEM.X_source @ W + b)
    W[:], b[:] = 0, 0
    assert layer.n_hidden_ == 5
    assert_close(layer.transform(PROBLEM.X_source), expected, 1e-13)


def test_estimator_seeds_only_unseeded_layer():
    def fit_bias(layer_seed, estimator_seed):
        layer = HiddenLayer(8, random_state=layer_seed)
        model = ELMClassifier(layer, random_state=estimator_seed).fit(*PROBLEM.source)
        assert not hasattr(layer, "bias_")
        return model.hidden_.bias_.tolist()

    assert fit_bias(1, 2) == fit_bias(1, 3) == fit_bias(None, 1) != fit_bias(None, 2)


def test_fixed_parameters_keep_source_scaling():
    model = PROBLEM.fit(TELMOWAClassifier(HiddenLayer(16, scaling="center"), **FIXED_PARAMETERS))
    assert_allclose(model.hidden_.center_, PROBLEM.X_source.mean(axis=0))


def test_frozen_layer_is_copied_and_not_refitted():
    layer = HiddenLayer(16, random_state=0).fit(PROBLEM.X_test)
    expected = layer.transform(PROBLEM.X_target)
    model = ELMClassifier(FrozenEstimator(layer)).fit(*PROBLEM.source)
    layer.fit(PROBLEM.X_source)
    assert_array_equal(model.hidden_.transform(PROBLEM.X_target), expected)


def test_fit_raises_value_error_for_other_columns_than_frozen_layer():
    frame = pd.DataFrame(PROBLEM.X_source, columns=list("abcdefgh"))
    model = ELMClassifier(FrozenEstimator(HiddenLayer(16).fit(frame)))
    with pytest.raises(ValueError, match="hidden was fitted on other columns"):
        model.fit(frame.iloc[:, ::-1], PROBLEM.y_source)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"n_hidden": 0}, "n_hidden"),
        ({"activation": "gelu"}, "activation"),
        ({"weights": "cauchy"}, "weights"),
        ({"scaling": "robust"}, "scaling"),
        ({"gain": -1}, "gain"),
        ({"random_state": "seed"}, "random_state"),
        ({"weights": np.ones((8, 3))}, "bias"),
        ({"weights": np.ones((7, 3)), "bias": np.ones(3)}, "weights has 7 rows"),
        ({"weights": np.ones((8, 3)), "bias": np.ones(4)}, "bias has 4"),
        ({"weights": np.full((8, 3), np.nan), "bias": np.ones(3)}, "NaN"),
    ],
)
def test_layer_fit_raises_value_error_for_invalid_parameter(parameters, message):
    with pytest.raises(ValueError, match=message):
        HiddenLayer(**parameters).fit(PROBLEM.X_source)
