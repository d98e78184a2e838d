"""The solve of a stream that was saved or changed its layer, and so keeps its choice of alpha."""

from dataclasses import replace

import numpy as np

from .._model.model import FittedModel
from .._model.outputs import ClassificationOutputs
from .._model.stream import AlphaSelection, Stream
from .._native import core
from .._validation.dataset import EncodedDataset
from .cross_validation import cross_validate
from .packed_statistics import compute_y_variance, scale_linear_nodes
from .reservoir import count_rows, draw_sample, get_search_sample
from .source import fit_from_statistics

_MAX_GROWTH = 1.25  # of the row count and of y's variance, within which a selection is reused


def get_alpha_selection(stream: Stream) -> AlphaSelection | None:
    """Return what the search on a solved stream's rows found."""
    model, options = stream.model, stream.options
    assert model and stream.statistics
    source, uncertainty = model.source, model.output_layer.uncertainty
    alpha = model.hyperparameters.source_alpha if source else model.hyperparameters.alpha
    if alpha is None:
        return None
    return AlphaSelection(
        count_rows(stream),
        compute_y_variance(stream.statistics),
        options,
        alpha,
        source.statistics.loo_errors if source and source.statistics.loo_errors.size else None,
        uncertainty.error_std if uncertainty else None,
        model.output_layer.temperature if options.ridge_alpha is None else None,
        source.statistics.loo_accuracy if source else 0.0,
    )


def solve_with_alpha_selection(stream: Stream, n_threads: int) -> Stream:
    """The sample, which may have synthetic rows, supplies only the moments of X."""
    stream = _update_alpha_selection(stream, n_threads)
    assert stream.statistics
    options, selection = stream.options, stream.alpha_selection
    if options.ridge_alpha is None and selection:
        # With every parameter given, the core would omit the statistics for the default adaptation.
        options = replace(options, ridge_alpha=selection.alpha, target_alpha=None)
    statistics = replace(stream.statistics, sample=draw_sample(stream, n_threads))
    model = fit_from_statistics(stream.feature_info, stream.outputs, statistics, options, n_threads)
    if model.source:
        model = replace(model, source=replace(model.source, options=stream.options))
    return replace(stream, model=_apply_selection(model, selection) if selection else model)


def _update_alpha_selection(stream: Stream, n_threads: int) -> Stream:
    statistics, options, counts = stream.statistics, stream.options, count_rows(stream)
    assert statistics
    alpha, y_variance = options.ridge_alpha, compute_y_variance(statistics)
    if alpha is not None and options.alignment is None and not options.needs_uncertainty:
        return replace(stream, alpha_selection=None)  # nothing uses the errors
    previous = stream.alpha_selection
    if (
        previous
        and previous.options.ridge_alpha == alpha
        and previous.options.fit_intercept == options.fit_intercept
        and counts.row_count <= _MAX_GROWTH * previous.counts.row_count
        and (y_variance <= _MAX_GROWTH * previous.y_variance).all()
    ):
        return stream
    if not stream.uses_cross_validation and (sample := _get_later_sample(stream)):
        statistics = replace(statistics, sample=sample)
        model = fit_from_statistics(
            stream.feature_info, stream.outputs, statistics, options, n_threads
        )
        return replace(stream, alpha_selection=get_alpha_selection(replace(stream, model=model)))
    is_multiclass = isinstance(stream.outputs, ClassificationOutputs)
    result = cross_validate(statistics, is_multiclass, options.fit_intercept, alpha)
    errors, variance = result.error_variance, y_variance
    if is_multiclass:  # all classes share one error
        errors, variance = np.full_like(errors, errors.sum()), np.full_like(errors, variance.sum())
    selection = AlphaSelection(
        counts,
        y_variance,
        options,
        result.alpha,
        errors / np.where(variance > 0, variance, 1),
        np.sqrt(result.error_variance) if options.needs_uncertainty else None,
        result.temperature,
    )
    if result.linear_factor != 1:
        statistics = scale_linear_nodes(statistics, result.linear_factor)
    layer = statistics.accumulator_config.layer
    return replace(stream, hidden=layer, statistics=statistics, alpha_selection=selection)


def _get_later_sample(stream: Stream) -> EncodedDataset | None:
    """Return a sample of the rows since the last save, if it can stand for all the rows."""
    assert stream.statistics
    if stream.statistics.sample is None:
        return None
    sample, class_totals = get_search_sample(stream), count_rows(stream).class_totals
    if (
        len(sample) < core.SEARCH_ROWS
        or (sample.compute_class_totals() == 0)[class_totals > 0].any()
    ):
        return None
    return replace(sample, class_totals=class_totals)


def _apply_selection(model: FittedModel, selection: AlphaSelection) -> FittedModel:
    output_layer, source = model.output_layer, model.source
    if selection.temperature is not None:
        output_layer = replace(output_layer, temperature=selection.temperature)
    if output_layer.uncertainty and selection.error_std is not None:
        uncertainty = replace(output_layer.uncertainty, error_std=selection.error_std)
        output_layer = replace(output_layer, uncertainty=uncertainty)
    if source and source.statistics.loo_errors.size and selection.loo_errors is not None:
        statistics = replace(
            source.statistics, loo_errors=selection.loo_errors, loo_accuracy=selection.loo_accuracy
        )
        source = replace(source, statistics=statistics)
    return replace(model, output_layer=output_layer, source=source)
