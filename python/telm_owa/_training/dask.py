"""The source fit on a Dask array, on the active scheduler.

The first pass summarizes each chunk, and the second accumulates the sufficient statistics.
"""

from dataclasses import replace
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from .._model.dask import DEFAULT_TASK_THREADS, broadcast_to_workers, dask
from .._model.layer import Layer
from .._model.model import FittedModel
from .._model.outputs import ClassificationOutputs, Outputs, RegressionOutputs
from .._model.stream import AccumulatorConfig, StreamStatistics
from .._native import core
from .._validation.arrays import FloatArray, IndexArray, is_dask_array
from .._validation.dask import ensure_known_shape, ensure_row_chunks, split_like_chunks
from .._validation.dataframes import materialize_frame
from .._validation.dataset import EncodedDataset, ValidatedDataset, validate_dataset
from .._validation.domains import (
    DomainIndices,
    attach_groups,
    check_domain_id_range,
    find_unlabeled_target_rows,
    validate_sample_domain,
)
from .._validation.features import FeatureInfo, FeatureMatrix, stack_matrices
from .._validation.groups import convert_groups, encode_groups
from .._validation.labels import (
    LabelArray,
    encode_labels,
    ensure_1d,
    find_missing_entries,
    get_output_names,
    restore_integer_dtype,
    validate_regression_y,
    validate_y,
)
from .._validation.sentinels import compute_code_frequencies, merge_code_frequencies
from .._validation.weights import compute_class_weights
from .encoding import encode_dataset, fit_outputs
from .layer import fit_layer
from .options import FitContext
from .progress import make_progress_bar
from .source import compute_sufficient_statistics, fit_from_statistics, make_accumulator_config

_REDUCTION_FAN_IN = 4
_MIN_RARE_CLASS_ROWS_PER_CHUNK = 4

type _Chunk = tuple[Any, ...]  # the blocks of X, y, sample_weight, sample_domain and groups


class _ChunkSummary(NamedTuple):
    """What the client needs from a chunk before the accumulation can start."""

    row_count: int  # of source rows with positive weight
    total_weight: float
    source_sample: ValidatedDataset
    target: ValidatedDataset
    class_totals: tuple[LabelArray, FloatArray] | None  # the classes, and their total weights
    domain_id_range: tuple[float, float]
    code_frequencies: FloatArray  # see RegressionOutputs


def fit_dask_source(
    context: FitContext, X: Any, y: Any, sample_weight: Any, sample_domain: Any, groups: Any
) -> tuple[FittedModel, ValidatedDataset, DomainIndices]:
    """Fit the source rows. Also return the target rows, in memory, and their partition."""
    if context.options.form == "dual":
        raise ValueError("form='dual' requires all rows at once; a Dask fit uses 'primal'")
    X = ensure_row_chunks(ensure_known_shape(X))
    if len(X) == 0 or y is None:
        raise ValueError(f"fit needs rows and labels, but X has shape {X.shape} and y is {y!r}")
    output_names = get_output_names(y := materialize_frame(y))
    y = ensure_known_shape(y) if is_dask_array(y) else validate_y(y, len(X))
    feature_info, n_threads = FeatureInfo(X.shape[1]), context.n_threads
    outputs_class = context.get_outputs_class(y.shape)
    hidden = context.resolve_layer(feature_info)
    arguments = {"X": X, "y": y, "sample_weight": sample_weight, "sample_domain": sample_domain}
    arguments["groups"] = (
        groups if groups is None or is_dask_array(groups) else convert_groups(groups)
    )
    blocks = zip(*(split_like_chunks(X, *argument) for argument in arguments.items()), strict=True)
    chunks = [chunk for chunk, size in zip(blocks, X.chunks[0], strict=True) if size]
    # An explicit scaling must be fitted on the same rows as in memory, so it gets no extra ones.
    include_rare_classes = isinstance(hidden, Layer) or hidden.has_auto_scaling
    summaries = _summarize_chunks(
        X, chunks, outputs_class is ClassificationOutputs, include_rare_classes
    )

    source_sample = _concatenate_data([summary.source_sample for summary in summaries])
    if len(source_sample.y) == 0:
        raise ValueError("every source row has a sample_weight of zero")
    outputs: Outputs
    class_weight = None
    if outputs_class is ClassificationOutputs:
        outputs, class_weight, class_totals = _merge_classes(summaries, context.class_weight)
    else:
        named_sample = source_sample._replace(output_names=output_names)
        outputs = fit_outputs(outputs_class, named_sample, context.class_weight)[0]
        class_totals = np.array([sum(summary.total_weight for summary in summaries)], np.float64)
    if isinstance(outputs, RegressionOutputs):
        tables = [summary.code_frequencies for summary in summaries]
        outputs = replace(outputs, code_frequencies=merge_code_frequencies(tables))
    sample = encode_dataset(outputs, source_sample, class_weight)
    sample = replace(sample, groups=encode_groups(source_sample.groups))
    sample = replace(sample.drop_zero_weight_rows(n_threads, "source"), class_totals=class_totals)
    config = make_accumulator_config(fit_layer(hidden, sample, n_threads), sample)

    shared = broadcast_to_workers(
        (outputs, class_weight, config, n_threads or DEFAULT_TASK_THREADS)
    )
    tasks = [dask.delayed(_accumulate_chunk)(shared, *chunk) for chunk in chunks]
    row_count = sum(summary.row_count for summary in summaries)
    statistics = StreamStatistics(config, _sum_tasks(tasks, context.verbose), row_count, sample)

    target, y_source = _concatenate_data([summary.target for summary in summaries]), source_sample.y
    if isinstance(outputs, ClassificationOutputs):
        if find_missing_entries(target.y).any():
            outputs = ClassificationOutputs(restore_integer_dtype(outputs.classes))
        y_source = outputs.classes
    is_unlabeled = find_unlabeled_target_rows(y_source, target.y, outputs.is_classification)
    domains = DomainIndices(
        np.arange(0), np.flatnonzero(~is_unlabeled), np.flatnonzero(is_unlabeled)
    )
    model = fit_from_statistics(feature_info, outputs, statistics, context.options, n_threads)
    return model, target, domains


def _summarize_chunks(
    X: Any, chunks: list[_Chunk], has_class_labels: bool, include_rare_classes: bool
) -> list[_ChunkSummary]:
    offsets = np.unique(np.cumsum((0, *X.chunks[0])))
    sample_indices = core.sample_stratified_indices(len(X), core.MAX_SCALING_ROWS)
    indices_by_chunk = np.split(sample_indices, np.searchsorted(sample_indices, offsets[1:-1]))
    max_rare_class_rows = 0
    if include_rare_classes:
        rows_per_chunk = core.RARE_CLASS_ROWS // len(chunks)
        max_rare_class_rows = max(rows_per_chunk, _MIN_RARE_CLASS_ROWS_PER_CHUNK)
    summarize = dask.delayed(_summarize_chunk)
    tasks = [
        summarize(has_class_labels, max_rare_class_rows, indices - offset, *chunk)
        for indices, offset, chunk in zip(indices_by_chunk, offsets[:-1], chunks, strict=True)
    ]
    summaries: list[_ChunkSummary] = dask.delayed(list)(tasks).compute()
    id_ranges = np.array([summary.domain_id_range for summary in summaries])
    check_domain_id_range(id_ranges.min(), id_ranges.max())
    return summaries


def _summarize_chunk(
    has_class_labels: bool, max_rare_class_rows: int, requested_indices: IndexArray, *chunk: Any
) -> _ChunkSummary:
    source, target, domain_ids = _validate_chunk(*chunk)
    encode_groups(source.groups)  # validates the rows outside the sample too
    class_totals, rare_indices = None, requested_indices[:0]
    if has_class_labels and len(source.y):
        classes, y = encode_labels(ensure_1d(source.y))
        class_totals = classes, np.bincount(y, source.sample_weight).astype(np.float64)
        encoded = EncodedDataset(source.features, y, len(classes))
        rare_indices = core.find_rare_class_rows(encoded.to_native(), max_rare_class_rows)
    code_frequencies = np.empty((0, 2))
    if not has_class_labels and len(source.y):
        code_frequencies = compute_code_frequencies(validate_regression_y(source.y))
    sample_weight = source.sample_weight
    eligible = np.arange(len(source.y)) if sample_weight is None else np.flatnonzero(sample_weight)
    # Map indices among all the chunk's rows proportionally onto the eligible rows.
    positions = np.unique(requested_indices * len(eligible) // len(domain_ids))[: len(eligible)]
    sample = source.select_rows(np.union1d(eligible[positions], rare_indices))
    return _ChunkSummary(
        len(eligible),
        len(eligible) if sample_weight is None else float(sample_weight.sum()),
        _concatenate_data([sample]),
        _concatenate_data([target]),
        class_totals,
        (domain_ids.min(), domain_ids.max()),
        code_frequencies,
    )


def _validate_chunk(
    X: Any, y: Any, sample_weight: Any, sample_domain: Any, groups: Any
) -> tuple[ValidatedDataset, ValidatedDataset, LabelArray]:
    """Return the chunk's source rows, its target rows and its domain ids."""
    dataset = validate_dataset(X, y, sample_weight, None, "Estimator")[0]
    dataset = attach_groups(dataset, groups, sample_domain)
    if sample_domain is None:
        domain_ids = np.zeros(len(dataset.y))
    else:
        domain_ids = validate_sample_domain(sample_domain, len(dataset.y))
    source = dataset.select_rows(np.flatnonzero(domain_ids >= 0))
    return source, dataset.select_rows(np.flatnonzero(domain_ids < 0)), domain_ids


def _concatenate_data(datasets: list[ValidatedDataset]) -> ValidatedDataset:
    """Copy the selected rows, so that the result does not keep whole chunks alive."""
    matrix = stack_matrices([dataset.features.materialize_rows() for dataset in datasets])
    y = np.concatenate([dataset.y for dataset in datasets])
    weights = [dataset.sample_weight for dataset in datasets if dataset.sample_weight is not None]
    groups = [dataset.groups for dataset in datasets if dataset.groups is not None]
    return ValidatedDataset(
        FeatureMatrix(matrix),
        y,
        np.concatenate(weights) if weights else None,
        groups=np.concatenate(groups) if groups else None,
    )


def _merge_classes(
    summaries: list[_ChunkSummary], class_weight: Any
) -> tuple[ClassificationOutputs, Any, FloatArray]:
    """Return the classes of all chunks, `class_weight` as a dict, and the weighted class totals."""
    pairs = [summary.class_totals for summary in summaries if summary.class_totals]
    classes, class_indices = encode_labels(np.concatenate([labels for labels, _ in pairs]))
    chunk_totals = np.concatenate([totals for _, totals in pairs])
    class_totals = np.bincount(class_indices, chunk_totals).astype(np.float64)
    if class_weight is None:
        return ClassificationOutputs(classes), None, class_totals
    multipliers = compute_class_weights(class_weight, classes, class_totals)
    weight_by_class = dict(zip(classes.tolist(), multipliers, strict=True))
    return ClassificationOutputs(classes), weight_by_class, multipliers * class_totals


def _accumulate_chunk(
    shared: tuple[Outputs, Any, AccumulatorConfig, int], *chunk: Any
) -> FloatArray | float:
    outputs, class_weight, config, n_threads = shared
    source = _validate_chunk(*chunk)[0]
    if len(source.y) == 0:
        return 0.0
    encoded = encode_dataset(outputs, source, class_weight).drop_zero_weight_rows(n_threads)
    return compute_sufficient_statistics(config, encoded, n_threads) if len(encoded) else 0.0


def _sum_tasks(tasks: list[Any], verbose: bool) -> Any:
    """Compute the sum of delayed values by a tree reduction."""
    nodes = tasks
    while len(nodes) > 1:
        starts = range(0, len(nodes), _REDUCTION_FAN_IN)
        nodes = [dask.delayed(sum)(nodes[start : start + _REDUCTION_FAN_IN]) for start in starts]
    (root,) = nodes
    if not verbose:
        return root.compute()
    client: Any = getattr(dask.base.get_scheduler(), "__self__", None)
    if hasattr(client, "scheduler_info"):  # the distributed scheduler runs no local callbacks
        result, *progress_futures = client.compute([root, *map(dask.delayed(np.size), tasks)])
        with make_progress_bar(len(progress_futures), " chunks") as bar:
            for _ in import_module("distributed").as_completed(progress_futures):
                bar.update()
        return result.result()
    from tqdm.dask import TqdmCallback

    with TqdmCallback(desc="fitting"):
        return root.compute()
