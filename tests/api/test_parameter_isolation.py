"""An adapted model has its own parameters, and a change of given weights is detected."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.frozen import FrozenEstimator

from telm_owa import HiddenLayer, TELMOWAClassifier, TELMOWARegressor, load, save
from telm_owa._training import active_learning
from tests.support.problems import make_dataset

X, LABELS, Y = make_dataset(60)


def make_given_layer(dtype=np.float64):
    return HiddenLayer(weights=(3 * X[:6]).astype(dtype), bias=X[6].copy())


def test_changing_adapted_parameters_leaves_source_unchanged():
    source = TELMOWAClassifier(
        HiddenLayer(16, random_state=np.random.default_rng(0)),
        class_weight={0: 2},
        random_state=np.random.RandomState(0),
    ).fit(X, LABELS)
    adapted = source.adapt(X, LABELS).set_params(hidden__activation="relu")
    adapted.class_weight[0] = 5
    assert (source.hidden.activation, source.class_weight) == ("sigmoid", {0: 2})
    assert adapted.random_state.random() == source.random_state.random()
    assert adapted.hidden.random_state.random() == source.hidden.random_state.random()


def test_adapted_model_has_its_own_frozen_layer():
    layer = make_given_layer().fit(X)
    adapted = TELMOWAClassifier(FrozenEstimator(layer)).fit(X, LABELS).adapt(X, LABELS)
    expected = layer.transform(X)
    layer.fit(2 * X + 1)
    assert_array_equal(adapted.hidden.transform(X), expected)
    adapted.adapt(X, LABELS)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8, np.longdouble])
@pytest.mark.parametrize("name", ["weights", "bias"])
def test_change_of_last_given_entry_raises_value_error_in_source_only(name, dtype):
    source = TELMOWAClassifier(make_given_layer(dtype)).fit(X, LABELS)
    adapted = source.adapt(X, LABELS)
    getattr(source.hidden, name).flat[-1] += 1
    for call in (lambda: source.adapt(X, LABELS), lambda: source.suggest(X)):
        with pytest.raises(ValueError, match="hidden changed"):
            call()
    assert_array_equal(adapted.adapt(X, LABELS).output_weights_, adapted.output_weights_)


def test_loaded_model_detects_change_of_given_weights(tmp_path):
    source = TELMOWAClassifier(make_given_layer()).fit(X, LABELS)
    save(source.adapt(X, LABELS), tmp_path / "model.npz")
    model = load(tmp_path / "model.npz")
    weights = source.hidden.weights.copy()
    model.set_params(hidden__weights=weights).adapt(X, LABELS)
    weights[-1, -1] += 1
    with pytest.raises(ValueError, match="hidden changed"):
        model.adapt(X, LABELS)


def test_adapted_models_share_one_read_only_copy_of_given_weights():
    source = TELMOWAClassifier(make_given_layer()).fit(X, LABELS)
    first, second = (source.adapt(X, LABELS).hidden.weights for _ in range(2))
    assert first is second and not first.flags.writeable
    assert source.hidden.weights.flags.writeable


def test_regression_suggest_checks_labels_without_adapting(monkeypatch):
    monkeypatch.delattr(active_learning, "adapt_model")
    source = TELMOWARegressor(16).fit(X, Y[:, 0])
    assert source.suggest(X, [0.5, *[None] * 59])[0] > 0
    with pytest.raises(ValueError, match="infinity"):
        source.suggest(X, [np.inf, *[None] * 59])
