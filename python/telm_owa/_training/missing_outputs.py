"""Adaptation of a regressor to labeled rows that lack some of their outputs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from .._model.output_layer import OutputLayer
from .._validation.arrays import BoolArray, FloatArray
from .._validation.dataset import EncodedDataset, ValidatedDataset
from .._validation.labels import find_missing_entries, validate_regression_y


def find_missing_outputs(labeled: ValidatedDataset) -> BoolArray | None:
    """Return the mask of y's missing entries, or None if there are none."""
    if labeled.y.ndim == 1:
        return None
    is_missing = find_missing_entries(labeled.y)
    return is_missing if is_missing.any() else None


def impute_output_means(labeled: ValidatedDataset, is_missing: BoolArray) -> ValidatedDataset:
    """Replace each missing entry of y by its output's weighted mean."""
    y = validate_regression_y(np.where(is_missing, 0.0, labeled.y))
    weights = np.where(is_missing, 0.0, 1.0)
    if labeled.sample_weight is not None:
        weights *= labeled.sample_weight[:, None]
    if (empty_outputs := np.flatnonzero(~weights.any(axis=0))).size:
        raise ValueError(
            f"y has no value in outputs {empty_outputs.tolist()} on a target row of positive "
            "sample_weight; each output needs at least one"
        )
    return labeled._replace(y=np.where(is_missing, np.average(y, 0, weights), y))


def refit_outputs(
    output_layer: OutputLayer,
    completed: EncodedDataset,
    is_missing: BoolArray,
    fit: Callable[[EncodedDataset], OutputLayer],
) -> OutputLayer:
    """Refit each output on the rows that have it. Outputs with the same rows share a fit."""
    patterns, pattern_indices = np.unique(is_missing.T, axis=0, return_inverse=True)
    for index, pattern in enumerate(patterns):
        refitted = fit(completed.select_rows(np.flatnonzero(~pattern)))
        output_layer = _merge_outputs(output_layer, refitted, pattern_indices.ravel() == index)
    return output_layer


def _merge_outputs(base: OutputLayer, other: OutputLayer, is_replaced: BoolArray) -> OutputLayer:
    def select(base_values: FloatArray, other_values: FloatArray) -> FloatArray:
        merged = base_values.copy(order="K")
        merged[..., is_replaced] = other_values[..., is_replaced]
        return merged

    uncertainty = base.uncertainty
    if uncertainty is not None and other.uncertainty is not None:
        error_std = select(uncertainty.error_std, other.uncertainty.error_std)
        uncertainty = replace(uncertainty, error_std=error_std)
    return replace(
        base,
        output_weights=select(base.output_weights, other.output_weights),
        intercept=select(base.intercept, other.intercept),
        output_scale=select(base.output_scale, other.output_scale),
        uncertainty=uncertainty,
    )
