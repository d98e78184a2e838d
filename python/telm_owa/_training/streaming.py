"""`partial_fit`: accumulation of sufficient statistics, and a lazy solve."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from .._model.layer import HiddenLayerConfig
from .._model.model import FittedModel
from .._model.outputs import ClassificationOutputs, Outputs
from .._model.stream import AccumulatorConfig, Stream, StreamStatistics
from .._native import core
from .._validation.dataset import (
    EncodedDataset,
    ValidatedDataset,
    concatenate_datasets,
    validate_dataset,
)
from .._validation.labels import encode_labels
from .._validation.weights import check_class_weight_keys
from .encoding import encode_dataset, fit_outputs, update_outputs
from .layer import fit_layer
from .options import FitContext
from .packed_statistics import transform_statistics
from .reservoir import draw_all_rows, draw_sample, estimate_row_bytes, update_reservoir
from .sample_summary import summarize_sample
from .source import (
    compute_sufficient_statistics,
    fit_from_statistics,
    fit_source,
    make_accumulator_config,
)
from .stream_layer import describe_layer_rows, refit_stale_layer
from .stream_selection import get_alpha_selection, solve_with_alpha_selection

_MAX_PENDING_BYTES = 2**26
_MIN_BATCH_ROWS = 2048  # amortizes the O(L²) cost of updating the sufficient statistics
_MAX_MAGNITUDE = 1e100  # of X, y and sample_weight in a pending batch


def solve_stream(stream: Stream, n_threads: int) -> FittedModel:
    """Solve with the options of the last chunk. Concurrent callers all get the same model."""
    if model := stream.latest.model:
        return model
    cached_model = stream.cache_solved(_solve(stream, n_threads)).model
    assert cached_model
    return cached_model


def remove_rows(stream: Stream, n_threads: int) -> Stream:
    """Return a solved equivalent that can continue, but holds no rows. `stream` is not changed."""
    stream = stream.latest
    if stream.model is None:  # not cached, since a solve changes how later rows are batched
        stream = _solve(stream, n_threads)
    model = stream.model
    assert model
    if stream.statistics is None:
        batches = _merge_pending_batches(stream)
        config = make_accumulator_config(model.layer, batches[0])
        stream = _accumulate_batches(stream, config, batches, n_threads, verbose=False)
    stream = _flush_pending_batches(stream, n_threads)
    assert stream.statistics
    if stream.statistics.sample is None:
        return stream
    return replace(
        stream,
        statistics=replace(stream.statistics, sample=None),
        sample_keys=None,
        saved_rows=summarize_sample(
            draw_sample(stream, n_threads), stream.statistics.accumulator_config.layer
        ),
        alpha_selection=stream.alpha_selection
        if stream.keeps_alpha_selection
        else get_alpha_selection(stream),
        # The linear nodes' gain is selected again if the layer's search had few rows.
        uses_cross_validation=stream.uses_cross_validation
        or stream.statistics.row_count < core.SEARCH_ROWS,
        saved_model=None,
    )


def _solve(stream: Stream, n_threads: int) -> Stream:
    feature_info, outputs, options = stream.feature_info, stream.outputs, stream.options
    stream = _flush_pending_batches(stream, n_threads)
    if stream.keeps_alpha_selection:
        return solve_with_alpha_selection(stream, n_threads)
    if stream.statistics:
        statistics = replace(stream.statistics, sample=draw_sample(stream, n_threads))
        model = fit_from_statistics(feature_info, outputs, statistics, options, n_threads)
    else:  # every row is still pending, so later chunks can change the scaling
        dataset = concatenate_datasets(stream.pending_batches)
        model = fit_source(feature_info, outputs, dataset, stream.hidden, options, n_threads)
    return replace(stream, model=model)


def add_chunk(
    stream: Stream | None, context: FitContext, X: Any, y: Any, classes: Any, sample_weight: Any
) -> Stream:
    if context.options.form == "dual":
        raise ValueError("form='dual' requires all rows at once; partial_fit uses 'primal'")
    n_threads = context.n_threads
    dataset, feature_info = validate_dataset(
        X, y, sample_weight, stream.feature_info if stream else None, context.estimator_name
    )
    outputs = _resolve_outputs(stream.outputs if stream else None, context, dataset, classes)
    chunk = encode_dataset(outputs, dataset, context.class_weight).drop_zero_weight_rows(n_threads)
    if stream is None:
        if len(chunk) == 0:
            raise ValueError("every row of the first chunk has a weight of zero")
        stream = Stream(feature_info, outputs, context.options, context.resolve_layer(feature_info))
        fit_layer(stream.hidden, chunk.subsample_rows(1), n_threads)  # validates the layer early
    else:
        stream, hidden = stream.latest, stream.hidden
        if isinstance(hidden, HiddenLayerConfig):
            hidden = context.resolve_layer(feature_info, hidden.seed)
        stream = replace(
            stream,
            outputs=update_outputs(outputs, chunk),
            options=context.options,
            hidden=hidden,
            model=None,
            saved_model=(stream.saved_model or stream.model) if stream.saved_rows else None,
        )
    if len(chunk) == 0:
        return stream
    batches = [*stream.pending_batches, chunk]
    if not _should_accumulate(batches, has_statistics=stream.statistics is not None):
        return _buffer_chunk(stream, chunk, n_threads)
    if stream.statistics is None:
        config = _start_accumulation(stream, batches, n_threads)
    else:
        config = stream.statistics.accumulator_config
    batches = [*_merge_pending_batches(stream), chunk]
    return _accumulate_batches(stream, config, batches, n_threads, context.verbose)


def _resolve_outputs(
    previous: Outputs | None, context: FitContext, dataset: ValidatedDataset, classes: Any
) -> Outputs:
    outputs_class = type(previous) if previous else context.get_outputs_class(dataset.y.shape)
    if outputs_class is not ClassificationOutputs:
        return previous or fit_outputs(outputs_class, dataset, context.class_weight)[0]
    if isinstance(context.class_weight, str):
        raise ValueError("class_weight='balanced' requires all labels at once; pass a dict")
    if classes is None:
        if previous is None:
            raise ValueError("classes must be passed on the first call to partial_fit")
        return previous
    classes = encode_labels(np.asarray(classes).ravel())[0]
    if isinstance(previous, ClassificationOutputs) and not np.array_equal(
        classes, previous.classes
    ):
        raise ValueError(
            f"classes={classes} is not the same as on the first call: {previous.classes}"
        )
    check_class_weight_keys(context.class_weight, classes)
    return previous or ClassificationOutputs(classes)


def _should_accumulate(batches: list[EncodedDataset], has_statistics: bool) -> bool:
    if sum(len(batch) * estimate_row_bytes(batch) for batch in batches) >= _MAX_PENDING_BYTES:
        return True
    row_count = sum(map(len, batches))
    if has_statistics:
        return row_count >= _MIN_BATCH_ROWS
    # Rows sorted by class would give a scaling that fits only the first class.
    return row_count > core.MAX_SCALING_ROWS and _has_every_class(batches)


def _has_every_class(batches: list[EncodedDataset]) -> bool:
    is_present = np.zeros(batches[0].n_outputs, dtype=bool)
    for batch in batches:
        if batch.y is None or batch.y.ndim == 2:  # y is not class indices
            return True
        is_present[batch.y] = True
    return bool(is_present.all())


def _buffer_chunk(stream: Stream, chunk: EncodedDataset, n_threads: int) -> Stream:
    """Merge trailing batches so that sizes at least halve, which leaves O(log N) batches."""
    _check_magnitude(chunk, n_threads)
    batches = stream.pending_batches
    start, row_count = len(batches), len(chunk)
    while start > 0 and len(batches[start - 1]) < 2 * row_count:
        start -= 1
        row_count += len(batches[start])
    merged = concatenate_datasets([*batches[start:], chunk])
    return replace(stream, pending_batches=(*batches[:start], merged))


def _check_magnitude(chunk: EncodedDataset, n_threads: int) -> None:
    """Raise before buffering: an overflow in a pending batch would fail every later solve."""
    magnitudes = {
        "X": core.compute_max_abs(chunk.features.to_native(), n_threads),
        "y": 0 if chunk.y is None or chunk.y.ndim == 1 else np.abs(chunk.y).max(),
        "sample_weight": 0 if chunk.sample_weight is None else chunk.sample_weight.max(),
    }
    for name, magnitude in magnitudes.items():
        if magnitude > _MAX_MAGNITUDE:
            raise ValueError(
                f"max(abs({name})) is {magnitude:g}, which exceeds {_MAX_MAGNITUDE}; rescale it"
            )


def _start_accumulation(
    stream: Stream, batches: list[EncodedDataset], n_threads: int
) -> AccumulatorConfig:
    """Fit the layer and the shifts on a subsample of the first batches."""
    hidden, fraction = stream.hidden, core.MAX_SCALING_ROWS / sum(map(len, batches))
    has_auto_scaling = isinstance(hidden, HiddenLayerConfig) and hidden.has_auto_scaling
    max_rare_class_rows = core.RARE_CLASS_ROWS if has_auto_scaling else 0
    samples = [
        batch.subsample_rows(math.ceil(fraction * len(batch)), max_rare_class_rows)
        for batch in batches
    ]
    class_totals = np.sum([batch.compute_class_totals() for batch in batches], axis=0)
    sample = replace(concatenate_datasets(samples), class_totals=class_totals)
    return make_accumulator_config(fit_layer(hidden, sample, n_threads), sample)


def _merge_pending_batches(stream: Stream) -> list[EncodedDataset]:
    return [concatenate_datasets(stream.pending_batches)] if stream.pending_batches else []


def _flush_pending_batches(stream: Stream, n_threads: int) -> Stream:
    """Accumulate the pending rows, unless the layer is not fitted yet."""
    if stream.statistics is None or not stream.pending_batches:
        return stream
    config, batches = stream.statistics.accumulator_config, _merge_pending_batches(stream)
    return _accumulate_batches(stream, config, batches, n_threads, verbose=False)


def _accumulate_batches(
    stream: Stream,
    config: AccumulatorConfig,
    batches: list[EncodedDataset],
    n_threads: int,
    verbose: bool,
) -> Stream:
    """Add `batches`, which must include the stream's pending rows, to its statistics."""
    previous = stream.statistics
    with np.errstate(over="ignore"):
        sample, sample_keys = update_reservoir(stream, batches, config.layer.n_hidden)
        row_count = sum(map(len, batches), previous.row_count if previous else 0)
        # The statistics of the previous rows, with the sample and the count of all rows.
        accumulated = previous.sufficient_statistics if previous else np.zeros(1)
        updated = replace(
            stream,
            hidden=config.layer,
            pending_batches=(),
            statistics=StreamStatistics(config, accumulated, row_count, sample),
            sample_keys=sample_keys,
        )
        if previous is None:
            layer_rows = describe_layer_rows(updated, config.layer, n_threads)
            updated = replace(updated, layer_rows=layer_rows)
        elif layer := refit_stale_layer(updated, previous.row_count, batches[-1], n_threads):
            config = make_accumulator_config(layer, draw_sample(updated, n_threads))
            config = replace(config, y_shift=previous.accumulator_config.y_shift)
            accumulated = transform_statistics(previous, config, draw_all_rows(stream, n_threads))
            updated = replace(
                updated,
                hidden=layer,
                layer_rows=describe_layer_rows(updated, layer, n_threads),
                uses_cross_validation=True,
                alpha_selection=None,
            )
        for batch in batches:
            accumulated = accumulated + compute_sufficient_statistics(
                config, batch, n_threads, verbose and batch is batches[-1]
            )
    if not np.isfinite(accumulated).all():
        raise ValueError("the sufficient statistics overflow; rescale X, y or sample_weight")
    return replace(updated, statistics=StreamStatistics(config, accumulated, row_count, sample))
