"""Drawing a hidden layer's weights and fitting its input scaling."""

from dataclasses import replace

import numpy as np

from .._model.layer import HiddenLayerConfig, Layer
from .._native import core
from .._validation.dataset import EncodedDataset

_DEFAULT_UNIFORM_GAIN = 1.0
_DEFAULT_NORMAL_GAIN = 2.0
_BYTES_PER_DENSE_WEIGHT = 8 + 8 + 4  # the float64 array, and a packed copy in each precision


def draw_dense_weights(config: HiddenLayerConfig, n_features: int) -> HiddenLayerConfig:
    """Return `config` with "normal" or "uniform" weights drawn. The core draws orthogonal ones."""
    if config.weight_distribution in ("orthogonal", "given"):
        return config
    n_hidden, generator = config.n_hidden, np.random.default_rng(config.seed)
    byte_count = _BYTES_PER_DENSE_WEIGHT * n_features * n_hidden
    core.require_memory(byte_count, "the hidden layer", "use fewer hidden nodes")
    if config.weight_distribution == "uniform":
        gain = _DEFAULT_UNIFORM_GAIN if config.gain is None else config.gain
        input_weights = generator.uniform(-gain, gain, (n_features, n_hidden))
        bias = generator.random(n_hidden)
    else:
        gain = _DEFAULT_NORMAL_GAIN if config.gain is None else config.gain
        bias = generator.standard_normal(n_hidden)
        input_weights = generator.normal(0, gain, (n_features, n_hidden))
    return replace(
        config, input_weights=input_weights, bias=bias if config.bias is None else config.bias
    )


def fit_layer(
    hidden: HiddenLayerConfig | Layer,
    dataset: EncodedDataset,
    n_threads: int,
    allow_linear_nodes: bool = True,
) -> Layer:
    """Fit a configuration on `dataset`. A fitted layer is returned unchanged."""
    if isinstance(hidden, Layer):
        return hidden
    config = draw_dense_weights(hidden, dataset.features.n_features)
    result = core.fit_layer(config, dataset.to_native(), allow_linear_nodes, n_threads)
    return Layer.from_native(hidden, result)
