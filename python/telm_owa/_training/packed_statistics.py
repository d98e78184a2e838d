"""Computations on a stream's sufficient statistics.

They are the matrix S = Σ w z zᵀ over the rows, with z = (h − hidden_shift, y − y_shift, 1).
"""

from dataclasses import replace

import numpy as np

from .._model.stream import AccumulatorConfig, StreamStatistics
from .._native import core
from .._validation.arrays import BoolArray, FloatArray
from .._validation.dataset import EncodedDataset
from .sample_summary import scale_weights_to_totals

_BLOCK_ROWS = 1024
_REGRESSION_PENALTY = 1e-5  # relative to the diagonal of the Gram matrix
_JITTER = 1e-10


def transform_statistics(
    statistics: StreamStatistics, config: AccumulatorConfig, sample: EncodedDataset
) -> FloatArray:
    """Estimate the statistics for the layer of `config`, which must have the same `y_shift`.

    Let b be the new layer's shifted outputs, and P = Σ w z zᵀ, Q = Σ w z bᵀ and R = Σ w b bᵀ on
    `sample`. The regression b ≈ Mᵀz corrects the sampling error of Q and R as a control variate:

        Σ w z bᵀ ≈ Q + (S − P) M        Σ w b bᵀ ≈ R + Mᵀ (S − P) M
    """
    old_config, n_hidden = statistics.accumulator_config, config.layer.n_hidden
    old_sums = unpack_statistics(statistics)
    core.require_memory(6 * old_sums.nbytes, "a change of the layer", "use fewer hidden nodes")
    old_gram, cross = np.zeros_like(old_sums), np.zeros((len(old_sums), n_hidden))
    new_gram, root_weights = (
        np.zeros((n_hidden, n_hidden)),
        np.sqrt(scale_weights_to_totals(sample)),
    )
    for indices in np.array_split(np.arange(len(sample)), -(-len(sample) // _BLOCK_ROWS)):
        block, factors = sample.select_rows(indices), root_weights[indices, None]
        old_rows = factors * compute_shifted_rows(old_config, block)
        new_rows = factors * _compute_hidden(config, block)
        old_gram += old_rows.T @ old_rows
        cross += old_rows.T @ new_rows
        new_gram += new_rows.T @ new_rows

    diagonal = np.maximum(np.diagonal(old_gram), np.diagonal(old_sums))
    penalties = _JITTER * diagonal
    penalties[:n_hidden] = _REGRESSION_PENALTY * (
        diagonal[:n_hidden] + np.median(diagonal[:n_hidden])
    )
    penalties[diagonal == 0] = 1
    mapping = np.linalg.solve(old_gram + np.diag(penalties), cross)
    correction = (old_sums - old_gram) @ mapping
    new_gram += mapping.T @ correction
    cross = cross[n_hidden:] + correction[n_hidden:]
    return _pack(new_gram, cross, old_sums[n_hidden:, n_hidden:])


def compute_y_variance(statistics: StreamStatistics) -> FloatArray:
    size = len(statistics.accumulator_config.y_shift) + 1
    y_gram = statistics.sufficient_statistics[-size * size :].reshape(size, size)
    y_gram = y_gram / y_gram[-1, -1]
    return np.asarray(np.maximum(np.diagonal(y_gram) - y_gram[-1] ** 2, 0)[:-1])


def scale_linear_nodes(statistics: StreamStatistics, factor: float) -> StreamStatistics:
    """Multiply the layer's `linear_gain` by `factor`, which transforms the statistics exactly."""
    config, sums = statistics.accumulator_config, unpack_statistics(statistics)
    layer, factors = config.layer, np.ones(len(sums))
    n_hidden = layer.n_hidden
    factors[n_hidden - layer.n_linear : n_hidden] = factor
    sums *= np.outer(factors, factors)
    config = AccumulatorConfig(
        replace(layer, linear_gain=factor * layer.linear_gain),
        factors[:n_hidden] * config.hidden_shift,
        config.y_shift,
    )
    packed = _pack(
        sums[:n_hidden, :n_hidden], sums[n_hidden:, :n_hidden], sums[n_hidden:, n_hidden:]
    )
    return replace(statistics, accumulator_config=config, sufficient_statistics=packed)


def compute_shifted_rows(config: AccumulatorConfig, dataset: EncodedDataset) -> FloatArray:
    """Return z for each row."""
    y = dataset.y
    assert y is not None
    if y.ndim == 1:
        y = np.where(y[:, None] == np.arange(dataset.n_outputs), 1.0, -1.0)
    return np.column_stack([_compute_hidden(config, dataset), y - config.y_shift, np.ones(len(y))])


def _pack(gram: FloatArray, cross: FloatArray, y_gram: FloatArray) -> FloatArray:
    return np.concatenate([gram[_make_upper_mask(len(gram))], cross.ravel(), y_gram.ravel()])


def unpack_statistics(statistics: StreamStatistics) -> FloatArray:
    """Return S from its packed form: HᵀH's upper triangle, then (Y, 1)ᵀH, then (Y, 1)ᵀ(Y, 1)."""
    config = statistics.accumulator_config
    n_hidden, column_count = config.layer.n_hidden, len(config.y_shift) + 1
    ends = np.cumsum([n_hidden * (n_hidden + 1) // 2, column_count * n_hidden])
    triangle, cross, y_gram = np.split(statistics.sufficient_statistics, ends)
    sums, is_upper = np.empty((n_hidden + column_count,) * 2), _make_upper_mask(n_hidden)
    gram = sums[:n_hidden, :n_hidden]
    gram[is_upper] = gram.T[is_upper] = triangle
    sums[n_hidden:, :n_hidden] = cross.reshape(column_count, n_hidden)
    sums[:n_hidden, n_hidden:] = sums[n_hidden:, :n_hidden].T
    sums[n_hidden:, n_hidden:] = y_gram.reshape(column_count, column_count)
    return sums


def _make_upper_mask(size: int) -> BoolArray:
    return ~np.tri(size, k=-1, dtype=bool)


def _compute_hidden(config: AccumulatorConfig, dataset: EncodedDataset) -> FloatArray:
    return config.layer.native.transform(dataset.features.to_native()) - config.hidden_shift
