"""A stream's bounded subsample of its rows, with synthetic rows for those that `save` removed."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model.stream import RowCounts, Stream
from .._native import core
from .._validation.arrays import IndexArray
from .._validation.dataset import EncodedDataset, concatenate_datasets
from .sample_summary import draw_synthetic_rows, scale_weights_to_totals

_FIBONACCI_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 / golden ratio
# A change of layer regresses the new hidden outputs on the old ones, which needs more rows than L.
_ROWS_PER_NODE = 4
_MIN_ROWS = 2048
_MAX_BYTES = 2**25
_MIN_SYNTHETIC_CLASS_ROWS = 4


def estimate_row_bytes(dataset: EncodedDataset) -> float:
    matrix = dataset.features.matrix
    word_count = (
        matrix.shape[1] if isinstance(matrix, np.ndarray) else 2 * matrix.nnz / matrix.shape[0]
    )
    return float(8 * (word_count + 2))  # 2 more for y and sample_weight


def update_reservoir(
    stream: Stream, batches: list[EncodedDataset], n_hidden: int
) -> tuple[EncodedDataset, NDArray[Any]]:
    """Return the subsample of the stream's rows and `batches`, and the keys of its rows."""
    previous, keyed_samples = stream.statistics, []
    if previous and previous.sample is not None:
        keyed_samples.append((previous.sample, stream.sample_keys))
    row_count = previous.row_count if previous else 0
    for batch in batches:
        # A key is a hash of the row's global index, so the subsample is independent of chunking.
        indices = np.arange(row_count, row_count + len(batch), dtype=np.uint64)
        keys = indices * _FIBONACCI_HASH_MULTIPLIER
        keyed_samples.append(_subsample_by_key(batch, keys, _compute_capacity(batch, n_hidden)))
        row_count += len(batch)
    samples, all_keys = zip(*keyed_samples, strict=True)
    candidates = _concatenate_samples(list(samples))
    capacity = _compute_capacity(candidates, n_hidden)
    return _subsample_by_key(candidates, np.concatenate(all_keys), capacity)


def count_rows(stream: Stream) -> RowCounts:
    """Count the accumulated rows."""
    assert stream.statistics
    sample, summary = stream.statistics.sample, stream.saved_rows
    totals = [] if sample is None else [sample.compute_class_totals()]
    totals += [summary.class_totals] if summary else []
    return RowCounts(stream.statistics.row_count, np.sum(totals, axis=0))


def get_search_sample(stream: Stream) -> EncodedDataset:
    """Return up to SEARCH_ROWS of the reservoir, which must not be empty."""
    assert stream.statistics and stream.statistics.sample is not None
    assert stream.sample_keys is not None
    return _subsample_by_key(stream.statistics.sample, stream.sample_keys, 0)[0]


def draw_sample(stream: Stream, n_threads: int) -> EncodedDataset:
    """Return a small sample that stands for all the accumulated rows."""
    assert stream.statistics
    samples = [] if stream.statistics.sample is None else [get_search_sample(stream)]
    if stream.saved_rows is None:
        return samples[0]
    sizes = stream.saved_rows.class_sizes
    sizes = np.minimum(sizes, _divide_among_classes(core.SEARCH_ROWS, sizes))
    return _add_synthetic_rows(stream, samples, sizes, n_threads)


def draw_all_rows(stream: Stream, n_threads: int) -> EncodedDataset:
    """Return a sample as large as the reservoir that stands for all the accumulated rows."""
    assert stream.statistics
    samples = [] if stream.statistics.sample is None else [stream.statistics.sample]
    if stream.saved_rows is None:
        return samples[0]
    sizes = stream.saved_rows.class_sizes
    probe = _add_synthetic_rows(stream, [], np.minimum(sizes, 1), n_threads)
    capacity = _compute_capacity(probe, stream.hidden.n_hidden)
    sizes = _divide_among_classes(max(capacity, core.SEARCH_ROWS), sizes)
    return _add_synthetic_rows(stream, samples, sizes, n_threads)


def _compute_capacity(dataset: EncodedDataset, n_hidden: int) -> int:
    row_count = max(_ROWS_PER_NODE * n_hidden, _MIN_ROWS)
    return min(row_count, int(_MAX_BYTES / estimate_row_bytes(dataset)))


def _subsample_by_key(
    dataset: EncodedDataset, keys: NDArray[Any], capacity: int
) -> tuple[EncodedDataset, NDArray[Any]]:
    """Copy the rows with the smallest keys: SEARCH_ROWS round-robin by class, and `capacity`."""
    indices = core.sample_round_robin(dataset.to_native(), keys)
    if capacity:
        is_selected = np.zeros(len(keys), bool)
        is_selected[np.argpartition(keys, min(capacity, len(keys)) - 1)[:capacity]] = True
        is_selected[indices] = True
        indices = np.flatnonzero(is_selected)
    sample = concatenate_datasets([dataset.select_rows(indices)])
    return replace(sample, class_totals=dataset.compute_class_totals()), keys[indices]


def _concatenate_samples(samples: list[EncodedDataset]) -> EncodedDataset:
    class_totals = np.sum([sample.compute_class_totals() for sample in samples], axis=0)
    return replace(concatenate_datasets(samples), class_totals=class_totals)


def _divide_among_classes(row_count: int, class_sizes: IndexArray) -> IndexArray:
    size = max(row_count // int(np.count_nonzero(class_sizes)), _MIN_SYNTHETIC_CLASS_ROWS)
    return np.where(class_sizes > 0, size, 0)


def _add_synthetic_rows(
    stream: Stream, samples: list[EncodedDataset], class_sizes: IndexArray, n_threads: int
) -> EncodedDataset:
    assert stream.saved_rows and stream.saved_model
    samples = [replace(sample, sample_weight=scale_weights_to_totals(sample)) for sample in samples]
    synthetic = draw_synthetic_rows(stream.saved_rows, class_sizes, stream.saved_model, n_threads)
    return _concatenate_samples([*samples, synthetic])
