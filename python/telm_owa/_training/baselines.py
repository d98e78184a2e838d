"""The baseline methods of the paper's comparison: DAELM-S, DAELM-T and SS-ELM."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from .._model.layer import Layer
from .._model.model import FittedModel, SelectedHyperparameters
from .._model.options import FitOptions
from .._model.output_layer import OutputLayer
from .._model.outputs import ClassificationOutputs
from .._native import core
from .._validation.dataset import EncodedDataset, validate_dataset
from .._validation.domains import split_dataset
from .._validation.features import FeatureInfo, FeatureMatrix
from .._validation.labels import check_new_classes
from .._validation.sentinels import check_class_sentinels
from .._validation.weights import check_class_weight_keys
from .encoding import fit_classes
from .layer import fit_layer
from .options import FitContext
from .source import fit_source


class TwoDomainProblem(NamedTuple):
    """All four row sets are selections from one matrix."""

    context: FitContext
    feature_info: FeatureInfo
    outputs: ClassificationOutputs
    layer: Layer
    labeled: EncodedDataset  # the source rows, followed by the labeled target rows
    source: EncodedDataset
    target: EncodedDataset
    unlabeled: FeatureMatrix


def build_problem(
    context: FitContext, X: Any, y: Any, sample_weight: Any, sample_domain: Any
) -> TwoDomainProblem:
    dataset, feature_info = validate_dataset(X, y, sample_weight, None, context.estimator_name)
    if sample_domain is None:
        sample_domain = np.zeros(len(dataset.y), int)
    dataset, domains = split_dataset(dataset, sample_domain, is_classification=True)
    check_class_sentinels(dataset.y[domains.source], dataset.y[domains.labeled_target])
    labeled_indices = np.concatenate([domains.source, domains.labeled_target])
    outputs, labeled = fit_classes(dataset.select_rows(labeled_indices), context.class_weight)
    check_class_weight_keys(context.class_weight, outputs.classes)
    assert labeled.y is not None
    source_count, n_threads = len(domains.source), context.n_threads
    is_source_class = np.bincount(labeled.y[:source_count], minlength=outputs.count) > 0
    if not is_source_class.all():
        check_new_classes(outputs.classes[is_source_class], outputs.classes[~is_source_class])
    source_indices, target_indices = np.split(np.arange(len(labeled)), [source_count])
    source = labeled.select_rows(source_indices).drop_zero_weight_rows(n_threads, "source")
    target = labeled.select_rows(target_indices).drop_zero_weight_rows(n_threads, "labeled target")
    unlabeled = dataset.select_unlabeled_features(domains.unlabeled_target, n_threads)
    # Unlike TELM-OWA, these methods cannot reweight linear nodes for the target domain.
    hidden = context.resolve_layer(feature_info)
    layer = fit_layer(hidden, source, n_threads, allow_linear_nodes=len(target) == 0)
    return TwoDomainProblem(
        context, feature_info, outputs, layer, labeled, source, target, unlabeled
    )


def fit_daelm_s(problem: TwoDomainProblem, source_weight: float | None) -> FittedModel:
    _require_target_labels(problem)
    source, target, options = problem.source, problem.target, problem.context.options
    if len(target) == 0:
        return _fit_single_domain(problem, source, options)
    row_count = len(target) + (0 if source_weight == 0 else len(source))
    return _fit_with_auxiliary_term(
        problem, core.fit_daelm, target, source, row_count, options, "source_weight", source_weight
    )


def fit_daelm_t(
    problem: TwoDomainProblem, alpha: float | None, unlabeled_weight: float | None
) -> FittedModel:
    _require_target_labels(problem)
    context, target, unlabeled = problem.context, problem.target, problem.unlabeled
    source_model = _fit_single_domain(problem, problem.source, context.options)
    source_alpha = source_model.hyperparameters.alpha
    if len(target) == 0:
        return replace(source_model, hyperparameters=SelectedHyperparameters(source_alpha))
    options = replace(context.options, ridge_alpha=alpha)
    if len(unlabeled) == 0:
        model = _fit_single_domain(problem, target, options)
    else:
        predictor = source_model.get_predictor(options.use_mixed_precision)
        pseudo_labels = predictor.predict_scores(unlabeled.to_native(), context.n_threads)
        model = _fit_with_auxiliary_term(
            problem,
            core.fit_daelm,
            target,
            EncodedDataset(unlabeled, pseudo_labels, problem.outputs.count),
            len(target) + (0 if unlabeled_weight == 0 else len(unlabeled)),
            options,
            "unlabeled_weight",
            unlabeled_weight,
        )
    return replace(model, hyperparameters=replace(model.hyperparameters, source_alpha=source_alpha))


def fit_ss_elm(problem: TwoDomainProblem, graph_weight: float | None) -> FittedModel:
    labeled = problem.labeled.drop_zero_weight_rows(problem.context.n_threads)
    labeled_indices, unlabeled_indices = labeled.features.row_indices, problem.unlabeled.row_indices
    assert labeled_indices is not None and unlabeled_indices is not None
    vertices = FeatureMatrix(
        labeled.features.matrix, np.union1d(labeled_indices, unlabeled_indices)
    )
    # Each edge adds a row to the least-squares system, which decides its form.
    edge_count = core.GRAPH_NEIGHBOR_COUNT * min(len(vertices), core.MAX_GRAPH_ROWS)
    return _fit_with_auxiliary_term(
        problem,
        core.fit_ss_elm,
        labeled,
        EncodedDataset(vertices, None, labeled.n_outputs),
        len(labeled) + edge_count,
        problem.context.options,
        "graph_weight",
        graph_weight,
    )


def _require_target_labels(problem: TwoDomainProblem) -> None:
    if len(problem.unlabeled) and not len(problem.target):
        raise ValueError(
            f"y is masked (None, NaN or -1) in every target row, but "
            f"{problem.context.estimator_name} requires target labels. skada masks them by "
            "default: pass mask_target_labels=False to make_da_pipeline, and note that cloning "
            "the pipeline resets it"
        )


def _fit_single_domain(
    problem: TwoDomainProblem, dataset: EncodedDataset, options: FitOptions
) -> FittedModel:
    n_threads, verbose = problem.context.n_threads, problem.context.verbose
    return fit_source(
        problem.feature_info, problem.outputs, dataset, problem.layer, options, n_threads, verbose
    )


def _fit_with_auxiliary_term(
    problem: TwoDomainProblem,
    native_fit: Callable[..., "core.BaselineFit"],
    primary: EncodedDataset,
    auxiliary: EncodedDataset,
    row_count: int,
    options: FitOptions,
    weight_name: str,
    weight: float | None,
) -> FittedModel:
    """Minimize loss(primary) + weight * loss(auxiliary) + alpha ‖β‖².

    `row_count` is that of the combined system, and `weight_name` the public name of `weight`.
    """
    layer = problem.layer
    form = options.resolve_form(row_count, layer.n_hidden)
    result = native_fit(
        layer.native,
        primary.to_native(),
        auxiliary.to_native(),
        weight,
        options,
        form,
        problem.context.n_threads,
    )
    return FittedModel(
        problem.feature_info,
        problem.outputs,
        layer,
        OutputLayer.from_native(result.output_layer),
        form,
        SelectedHyperparameters(alpha=result.alpha, **{weight_name: result.term_weight}),
    )
