"""Validation of `sample_weight` and `class_weight`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .arrays import FloatArray, check_finite, validate_real_array
from .labels import LabelArray
from .parameters import validate_nonnegative_float

_UNDERFLOW_THRESHOLD = 1e-100  # the largest sample weight must reach this


def validate_sample_weight(sample_weight: Any, row_count: int) -> FloatArray | None:
    if sample_weight is None:
        return None
    weights = validate_real_array("sample_weight", sample_weight, (0, 1)).astype(np.float64)
    if weights.ndim == 1 and len(weights) != row_count:
        raise ValueError(f"sample_weight has {len(weights)} entries, but X has {row_count} rows")
    check_finite("sample_weight", weights)
    if weights.min() < 0:
        raise ValueError(f"sample_weight must not be negative, got {weights.min()}")
    if 0 < weights.max() < _UNDERFLOW_THRESHOLD:
        raise ValueError(
            f"max(sample_weight) is {weights.max()}, and weighted sums underflow below "
            f"{_UNDERFLOW_THRESHOLD}; rescale it"
        )
    return np.full(row_count, weights) if weights.ndim == 0 else weights


def check_class_weight_keys(class_weight: Any, classes: LabelArray) -> None:
    """As in scikit-learn, unknown keys are an error only if some class has no key."""
    if class_weight is not None and isinstance(class_weight, Mapping):
        keys, labels = set(class_weight), set(classes.tolist())
        if keys - labels and labels - keys:
            raise ValueError(f"class_weight has keys {keys - labels}, which are not classes of y")


def compute_class_weights(
    class_weight: Any, classes: LabelArray, class_totals: FloatArray
) -> FloatArray:
    """Return one multiplier for each class. `class_totals` is each class's total sample weight."""
    if isinstance(class_weight, str):  # "balanced"
        is_present = class_totals > 0
        multipliers = np.zeros(len(class_totals))
        multipliers[is_present] = class_totals.sum() / (is_present.sum() * class_totals[is_present])
        return multipliers
    return np.array(
        [
            validate_nonnegative_float(f"class_weight[{label!r}]", class_weight.get(label, 1.0))
            for label in classes.tolist()
        ]
    )
