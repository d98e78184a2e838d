"""When a stream's hidden layer no longer suits its rows, and its replacement."""

import math
from dataclasses import replace

import numpy as np

from .._model.layer import HiddenLayerConfig, Layer
from .._model.stream import LayerRows, RowCounts, Stream
from .._native import core
from .._validation.arrays import FloatArray, IndexArray
from .._validation.dataset import EncodedDataset
from .._validation.features import wrap_matrix
from .layer import fit_layer
from .reservoir import count_rows, draw_sample, get_search_sample
from .sample_summary import scale_weights_to_totals

# The subsample changes only as the row count grows geometrically, so the layer is checked once
# for each growth by a factor of 2**(1/8).
_CHECKS_PER_DOUBLING = 8
_MAX_CLASS_DISTANCE = 0.1
# The upper quartile of ‖x̃ − x̃′‖² under two scalings, where the mean of ‖x̃‖² is 1.
_MAX_SCALING_DISTANCE = 0.04
_MAX_DENSE_ENTRIES = 2**23
_MIN_LAYER_ROWS = 256  # a layer from fewer is refitted even if that needs synthetic rows
_QUANTILE_LEVELS = np.arange(1, 10) / 10
_KS_CRITICAL_VALUE = 2.2  # a false positive rate of about 2 exp(−2 · 2.2²) = 1e-4


def describe_layer_rows(stream: Stream, layer: Layer, n_threads: int) -> LayerRows:
    """Describe the accumulated rows, on which `layer` has just been fitted."""
    norms, weights = _compute_squared_norms(layer, draw_sample(stream, n_threads))
    quantiles = np.quantile(norms, _QUANTILE_LEVELS, weights=weights, method="inverted_cdf")
    return LayerRows(count_rows(stream), len(norms), quantiles)


def refit_stale_layer(
    stream: Stream, previous_row_count: int, last_batch: EncodedDataset, n_threads: int
) -> Layer | None:
    """Return a layer for all the rows, or None to keep the current one."""
    assert stream.statistics
    layer, counts = stream.statistics.accumulator_config.layer, count_rows(stream)
    config, layer_rows = layer.config, stream.layer_rows
    fitted_counts = layer_rows.counts if layer_rows else counts
    old_step, new_step = (
        int(_CHECKS_PER_DOUBLING * math.log2(row_count))
        for row_count in (previous_row_count, counts.row_count)
    )
    # `save` fixes the layer on rows that a stream in memory would still be buffering.
    is_provisional = bool(stream.saved_rows) and fitted_counts.row_count <= core.MAX_SCALING_ROWS
    if (
        new_step == old_step
        or layer.is_frozen
        or config.scaling in (None, "l2")
        or not (config.has_auto_scaling or is_provisional)
    ):
        return None
    real_rows = get_search_sample(stream)
    has_class_shift = _compute_class_distance(fitted_counts, counts) > _MAX_CLASS_DISTANCE
    if has_class_shift or _has_varying_ignored_column(layer, real_rows):
        return fit_layer(config, _draw_layer_sample(stream, real_rows, n_threads), n_threads)
    # Without this test, heavy tails would give another scaling at every check.
    has_drifted = layer_rows is None or any(
        _has_drifted(layer, layer_rows, rows) for rows in (last_batch, real_rows)
    )
    has_doubled = new_step // _CHECKS_PER_DOUBLING > old_step // _CHECKS_PER_DOUBLING
    if has_drifted:
        sample = _draw_layer_sample(stream, real_rows, n_threads)
    elif is_provisional and has_doubled and len(real_rows) >= core.SEARCH_ROWS:
        sample = real_rows
    elif is_provisional and has_doubled and fitted_counts.row_count < _MIN_LAYER_ROWS:
        sample = _draw_layer_sample(stream, real_rows, n_threads)
    else:
        return None
    if not (is_provisional and has_doubled):
        # The search could change the type of scaling by chance, so the current type is tried first.
        weighted = replace(sample, sample_weight=scale_weights_to_totals(sample))
        rescaled = fit_layer(
            HiddenLayerConfig(1, scaling=layer.scaling, seed=0), weighted, n_threads
        )
        if not _have_different_scalings(layer, rescaled, sample):
            return None
    refitted = fit_layer(config, sample, n_threads)
    is_different = refitted.gain != layer.gain or _have_different_scalings(layer, refitted, sample)
    return refitted if is_different else None


def _has_varying_ignored_column(layer: Layer, rows: EncodedDataset) -> bool:
    """Whether a column with the scale 0 varies, which no test of ‖x̃‖² could detect."""
    if layer.scale.all():
        return False
    rescaled = replace(layer, scale=(layer.scale == 0).astype(np.float64))
    X = rows.features.select_rows(_sample_dense_rows(rows)).to_native()
    return bool(np.ptp(rescaled.native.scale_features(X), axis=0).any())


def _has_drifted(layer: Layer, layer_rows: LayerRows, rows: EncodedDataset) -> bool:
    """A two-sample Kolmogorov–Smirnov test of ‖x̃‖², at the stored quantiles."""
    norms, weights = _compute_squared_norms(layer, rows)
    quantiles, weights = layer_rows.norm_quantiles[:, None], weights / weights.sum()
    distances = np.maximum(
        (norms < quantiles) @ weights - _QUANTILE_LEVELS,
        _QUANTILE_LEVELS - (norms <= quantiles) @ weights,
    )
    standard_error = math.sqrt(weights @ weights + 1 / max(layer_rows.sample_size, 1))
    return bool(distances.max() > _KS_CRITICAL_VALUE * standard_error)


def _compute_squared_norms(layer: Layer, dataset: EncodedDataset) -> tuple[FloatArray, FloatArray]:
    """Return ‖x̃‖² for a subsample of the rows, and their weights."""
    indices = _sample_dense_rows(dataset)
    scaled = layer.native.scale_features(dataset.features.select_rows(indices).to_native())
    return np.einsum("ij,ij->i", scaled, scaled), scale_weights_to_totals(dataset)[indices]


def _sample_dense_rows(dataset: EncodedDataset) -> IndexArray:
    """x̃ is dense even if X is sparse, which limits the number of rows."""
    max_rows = min(max(_MAX_DENSE_ENTRIES // dataset.features.n_features, 1), 2 * core.SEARCH_ROWS)
    return core.sample_stratified_indices(len(dataset), max_rows)


def _compute_class_distance(old: RowCounts, new: RowCounts) -> float:
    """Return the total variation distance between the class distributions."""
    old_totals, new_totals = old.class_totals, new.class_totals
    return float(np.abs(new_totals / new_totals.sum() - old_totals / old_totals.sum()).sum() / 2)


def _have_different_scalings(old: Layer, new: Layer, sample: EncodedDataset) -> bool:
    if old.scaling != new.scaling:
        return True
    X = sample.features.select_rows(_sample_dense_rows(sample)).to_native()
    difference = old.native.scale_features(X) - new.native.scale_features(X)
    distances = np.einsum("ij,ij->i", difference, difference)
    return bool(np.quantile(distances, 0.75) > _MAX_SCALING_DISTANCE)


def _draw_layer_sample(stream: Stream, real_rows: EncodedDataset, n_threads: int) -> EncodedDataset:
    """Clip synthetic rows at 0 if the real rows are non-negative, which "hellinger" requires."""
    sample = draw_sample(stream, n_threads)
    if stream.saved_rows is None or real_rows.features.matrix.min() < 0:
        return sample
    X = sample.features.matrix
    return replace(sample, features=wrap_matrix((X + abs(X)) / 2))
