"""The linear map from hidden activations to scores, and the statistics of its error."""

from typing import Self

from .._native import core
from .._validation.arrays import FloatArray
from .._validation.record import Record


class Uncertainty(Record):
    """The statistics behind `return_std`. docs/method.md gives the formula."""

    error_std: FloatArray  # (C,): the error's standard deviation for an in-distribution row
    center: FloatArray  # (d,): the center of the normalized rows
    reference_norms: FloatArray  # (3,): the squared norms of an in-distribution row

    @classmethod
    def from_native(cls, native: "core.Uncertainty") -> Self:
        return cls(native.error_std, native.center, native.reference_norms)


class OutputLayer(Record):
    """Scores are ``H @ output_weights + intercept``."""

    output_weights: FloatArray
    intercept: FloatArray
    temperature: float
    output_scale: FloatArray  # (C,): the magnitude that float32 rounding error is relative to
    uncertainty: Uncertainty | None

    @classmethod
    def from_native(
        cls, native: "core.OutputLayer", fixed_temperature: float | None = None
    ) -> Self:
        """A `fixed_temperature` overrides the calibrated one."""
        uncertainty = native.uncertainty
        return cls(
            native.output_weights,
            native.intercept,
            fixed_temperature or native.temperature,
            native.output_scale,
            None if uncertainty is None else Uncertainty.from_native(uncertainty),
        )
