"""The hidden layer: its configuration, and its fitted parameters."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from numpy.typing import NDArray

from .._native import core
from .._validation.arrays import FloatArray
from .._validation.features import FeatureInfo
from .._validation.record import Record


class HiddenLayerConfig(Record):
    """A validated copy of a `HiddenLayer`'s constructor parameters."""

    n_hidden: int
    activation: str = "sigmoid"
    weight_distribution: str = "orthogonal"  # or "normal", "uniform", or "given" for an array
    input_weights: FloatArray | None = None
    bias: FloatArray | None = None
    gain: float | None = None
    scaling: str | None = "auto"
    seed: int | None = None

    @property
    def has_auto_scaling(self) -> bool:
        return self.scaling == "auto"


class Layer(Record):
    """A fitted hidden layer. The docstring of `HiddenLayer` defines the fields."""

    config: HiddenLayerConfig
    scaling: str | None
    center: FloatArray
    scale: FloatArray
    activation: str
    bias: FloatArray
    input_weights: FloatArray | None  # None for orthogonal weights, which the next three define
    signs: NDArray[Any] | None
    input_signs: NDArray[Any] | None
    gain: float | None
    n_linear: int  # the last n_linear nodes output linear_gain * (scaled(X) @ W)
    linear_gain: float
    is_frozen: bool = False  # from a FrozenEstimator: neither streaming nor adaptation rescales it

    @property
    def n_hidden(self) -> int:
        return len(self.bias)

    @cached_property
    def native(self) -> "core.Layer":
        return core.Layer(self)

    @classmethod
    def from_native(cls, config: HiddenLayerConfig, fitted: "core.FittedLayer") -> Self:
        native = fitted.layer
        return cls(
            config,
            fitted.scaling,
            native.center,
            native.scale,
            config.activation,
            fitted.bias,
            native.input_weights,
            fitted.signs,
            fitted.input_signs,
            fitted.gain,
            fitted.n_linear,
            fitted.linear_gain,
        )._with_native(native)

    def rescale_from_native(self, native: "core.Layer") -> Self:
        """Return a copy with the input scaling that an adaptation estimated."""
        return replace(self, center=native.center, scale=native.scale)._with_native(native)

    def freeze(self) -> Self:
        """Return a frozen copy that shares the native layer."""
        return replace(self, is_frozen=True)._with_native(self.native)

    def _with_native(self, native: "core.Layer") -> Self:
        """Prefill the cache of `native`, so that the weights are not packed again."""
        self.__dict__["native"] = native
        return self


class FittedTransformer(Record):
    """The state of a `HiddenLayer`."""

    feature_info: FeatureInfo
    layer: Layer
