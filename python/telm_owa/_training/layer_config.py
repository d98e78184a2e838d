"""From the parameter `hidden` to a layer configuration.

In this module `hidden` is a `HiddenLayerSpec`, or else the user's value, which must be an integer.
"""

from typing import Any, NamedTuple

import numpy as np

from .._model.layer import FittedTransformer, HiddenLayerConfig, Layer
from .._native import core
from .._validation.arrays import check_finite, convert_to_array, ensure_aligned, validate_real_array
from .._validation.features import FeatureInfo
from .._validation.parameters import (
    ACTIVATIONS,
    check_option,
    draw_seed,
    validate_nonnegative_float,
    validate_positive_int,
)

_SCALINGS = ("auto", "hellinger", "center", "standard", "l2", None)
_WEIGHT_DISTRIBUTIONS = ("orthogonal", "normal", "uniform")
_DESCRIBED_ENTRY_COUNT = 4  # part of the file format; `check_given_arrays` compares all entries


class HiddenLayerSpec(NamedTuple):
    """A `HiddenLayer`'s unvalidated parameters and its state, independent of scikit-learn."""

    n_hidden: Any
    activation: Any
    weights: Any
    bias: Any
    gain: Any
    scaling: Any
    random_state: Any
    state: FittedTransformer | None
    is_frozen: bool  # whether a FrozenEstimator wraps it


def resolve_layer_config(
    hidden: Any, feature_info: FeatureInfo, random_state: Any, n_threads: int, seed: int | None
) -> HiddenLayerConfig | Layer:
    """Return a frozen layer as it is, and otherwise the configuration to fit.

    The seed is the first that is not None of `seed`, `hidden.random_state` and `random_state`.
    """
    if seed is not None:
        random_state = seed
    if not isinstance(hidden, HiddenLayerSpec):
        n_hidden = validate_positive_int("hidden", hidden, "a positive integer or a HiddenLayer")
        return HiddenLayerConfig(n_hidden, seed=draw_seed(random_state))
    if hidden.is_frozen:
        assert hidden.state, "a frozen hidden layer must be fitted"
        _check_same_features(hidden.state.feature_info, feature_info)
        return hidden.state.layer.freeze()
    if seed is None and hidden.random_state is not None:
        random_state = hidden.random_state
    return validate_layer_spec(hidden, feature_info.count, random_state, n_threads)


def _check_same_features(fitted: FeatureInfo, actual: FeatureInfo) -> None:
    if fitted.count != actual.count:
        raise ValueError(f"X has {actual.count} features, but hidden was fitted on {fitted.count}")
    if fitted.names is None or actual.names is None:
        return
    if (mismatches := np.flatnonzero(fitted.names != actual.names)).size:
        index = mismatches[0]
        raise ValueError(
            f"hidden was fitted on other columns than X has: column {index} is "
            f"{fitted.names[index]!r} for hidden and {actual.names[index]!r} in X"
        )


def validate_layer_spec(
    spec: HiddenLayerSpec, n_features: int, random_state: Any, n_threads: int
) -> HiddenLayerConfig:
    check_option("activation", spec.activation, ACTIVATIONS)
    check_option("scaling", spec.scaling, _SCALINGS)
    input_weights = bias = gain = seed = None
    if isinstance(spec.weights, str):
        check_option("weights", spec.weights, _WEIGHT_DISTRIBUTIONS)
        distribution, n_hidden = spec.weights, validate_positive_int("n_hidden", spec.n_hidden)
        gain = None if spec.gain is None else validate_nonnegative_float("gain", spec.gain)
        seed = draw_seed(random_state)
    else:
        weights = validate_real_array("weights", spec.weights, (2,))
        distribution, n_hidden = "given", weights.shape[1]
        if len(weights) != n_features:
            raise ValueError(f"weights has {len(weights)} rows, but X has {n_features} features")
        if spec.bias is None:
            raise ValueError(f"bias must have shape ({n_hidden},) if weights is an array, got None")
        input_weights = core.copy_weights(ensure_aligned(weights, np.float64), n_threads)
    if spec.bias is not None:
        bias = validate_real_array("bias", spec.bias, (1,)).astype(np.float64)
        check_finite("bias", bias)
        if len(bias) != n_hidden:
            raise ValueError(f"bias has {len(bias)} entries, but the layer has {n_hidden} nodes")
    return HiddenLayerConfig(
        n_hidden, spec.activation, distribution, input_weights, bias, gain, spec.scaling, seed
    )


def check_given_arrays(hidden: Any, fitted: HiddenLayerConfig) -> None:
    """Raise ValueError if the weights or the bias of `hidden` differ from the fit's own copies."""
    if not isinstance(hidden, HiddenLayerSpec):
        return
    arrays = hidden.weights, hidden.bias
    if hidden.is_frozen and hidden.state:  # a fit reads its state, and not its parameters
        arrays = hidden.state.layer.config.input_weights, hidden.state.layer.config.bias
    for current, expected in zip(arrays, (fitted.input_weights, fitted.bias), strict=True):
        if expected is None or current is expected:
            continue
        array = convert_to_array("hidden", current)
        if array.itemsize > 8 and array.dtype.kind == "f":  # the fit rounded it too
            array = array.astype(np.float64)
        if not np.array_equal(array, expected):
            raise ValueError("hidden changed after the source was fitted; fit the source again")


def describe_layer(hidden: Any) -> str:
    """Return a string that is equal for equal values of `hidden`.

    It is saved and compared after loading, so its exact text is part of the file format. It omits
    a frozen layer's state: the model has its own reference, which refitting the layer leaves valid.
    """
    if not isinstance(hidden, HiddenLayerSpec):
        return f"{hidden} sigmoid orthogonal None None auto None"
    prefix = "frozen " if hidden.is_frozen else ""
    seed = hidden.random_state if isinstance(hidden.random_state, (int, np.integer)) else None
    values = map(describe_value, (hidden.weights, hidden.bias, hidden.gain, hidden.scaling))
    return f"{prefix}{hidden.n_hidden} {hidden.activation} {' '.join(values)} {seed}"


def describe_value(value: Any) -> str:
    if value is None or isinstance(value, str):
        return str(value)
    array = convert_to_array("hidden", value)
    return f"{array.shape}{array.flat[:_DESCRIBED_ENTRY_COUNT].tolist()}"
