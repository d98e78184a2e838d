"""Adaptation of a source model to a target domain."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._model.model import FittedModel, SelectedHyperparameters
from .._model.options import FitOptions
from .._model.output_layer import OutputLayer
from .._model.outputs import ClassificationOutputs, MultilabelOutputs, Outputs, RegressionOutputs
from .._native import core
from .._validation.arrays import BoolArray, FloatArray
from .._validation.dataset import EncodedDataset, ValidatedDataset, validate_target_domain
from .._validation.features import FeatureMatrix, stack_matrices, validate_unlabeled_features
from .._validation.sentinels import check_regression_sentinels
from .encoding import encode_target_domain
from .missing_outputs import find_missing_outputs, impute_output_means, refit_outputs
from .options import FitContext


def validate_and_adapt(
    model: FittedModel, context: FitContext, X: Any, y: Any, X_unlabeled: Any, sample_weight: Any
) -> FittedModel:
    feature_info, name, n_threads = model.feature_info, context.estimator_name, context.n_threads
    dataset, is_labeled = validate_target_domain(X, y, sample_weight, feature_info, name)
    unlabeled = validate_unlabeled_features(X_unlabeled, feature_info, name, n_threads)
    if not is_labeled.all():
        unlabeled_in_X = dataset.select_unlabeled_features(np.flatnonzero(~is_labeled), n_threads)
        dataset = dataset.select_rows(np.flatnonzero(is_labeled))
        if unlabeled:
            matrices = [unlabeled_in_X.materialize_rows(), unlabeled.matrix]
            unlabeled = FeatureMatrix(stack_matrices(matrices))
        else:
            unlabeled = unlabeled_in_X
    return adapt_model(model, dataset, unlabeled, context)


def adapt_model(
    model: FittedModel,
    labeled: ValidatedDataset,
    unlabeled: FeatureMatrix | None,
    context: FitContext,
) -> FittedModel:
    """Adapt from the source fit. Any earlier adaptation of `model` is ignored."""
    model, options, n_threads = model.unadapted, context.options, context.n_threads
    outputs: Outputs = model.outputs
    source_layer = model.layer
    assert model.source and not isinstance(outputs, MultilabelOutputs)
    check_source_options(model, options)
    allow_rescaling = not source_layer.is_frozen
    result: core.AdaptResult | None = None
    is_missing = find_missing_outputs(labeled) if isinstance(outputs, RegressionOutputs) else None
    if len(labeled.y):
        outputs, encoded = encode_labeled_rows(model, labeled, context)
        fitted_rows = encoded
        if is_missing is not None:
            if labeled.sample_weight is not None:
                is_missing = is_missing[labeled.sample_weight > 0]
            # Imputed labels would look like a drift of X, so only complete rows select the layer.
            if (complete_indices := np.flatnonzero(~is_missing.any(axis=1))).size:
                fitted_rows = encoded.select_rows(complete_indices)
            else:
                allow_rescaling = False
        result = core.adapt(
            model.native_source,
            fitted_rows.to_native(),
            unlabeled.to_native() if unlabeled else None,
            options,
            options.resolve_form(len(fitted_rows), source_layer.n_hidden),
            allow_rescaling,
            n_threads,
        )
    elif unlabeled:
        result = core.adapt_unsupervised(
            model.native_source,
            unlabeled.to_native(),
            options,
            outputs.is_classification,
            allow_rescaling,
            n_threads,
        )
    if result is None:
        return model
    output_layer = OutputLayer.from_native(result.output_layer)
    if isinstance(outputs, ClassificationOutputs) and outputs is not model.outputs:
        outputs, output_layer = _sort_classes(outputs, output_layer)  # new classes were appended
    adapted = FittedModel(
        model.feature_info,
        outputs,
        source_layer.rescale_from_native(layer) if (layer := result.layer) else source_layer,
        output_layer,
        model.form,
        SelectedHyperparameters.from_native(model.hyperparameters.source_alpha, result.parameters),
        model.source_for_adapted,
    )
    if is_missing is None:
        return adapted
    return _refit_on_observed_entries(adapted, encoded, is_missing, context)


def _refit_on_observed_entries(
    adapted: FittedModel, encoded: EncodedDataset, is_missing: BoolArray, context: FitContext
) -> FittedModel:
    """Keep the layer of `adapted`, and fit each output to its own labels."""
    options, n_threads, layer = context.options, context.n_threads, adapted.layer
    native_source = replace(adapted.unadapted, layer=layer).native_source
    # The other outputs' entries still enter the shared hyperparameters, where a mean looks noisy.
    predictions = adapted.predict("predict", encoded.features.to_native(), False, n_threads)
    assert encoded.y is not None
    completed = replace(encoded, y=np.where(is_missing, predictions, encoded.y))

    def fit_rows(rows: EncodedDataset) -> OutputLayer:
        form = options.resolve_form(len(rows), layer.n_hidden)
        result = core.adapt(native_source, rows.to_native(), None, options, form, False, n_threads)
        return OutputLayer.from_native(result.output_layer)

    output_layer = refit_outputs(adapted.output_layer, completed, is_missing, fit_rows)
    return replace(adapted, output_layer=output_layer)


def encode_labeled_rows(
    model: FittedModel, labeled: ValidatedDataset, context: FitContext
) -> tuple[Outputs, EncodedDataset]:
    """Check the target's labels against the unadapted `model`, and encode those of some weight."""
    if isinstance(model.outputs, RegressionOutputs) and (
        (is_missing := find_missing_outputs(labeled)) is not None
    ):
        labeled = impute_output_means(labeled, is_missing)
    outputs, encoded = encode_target_domain(model.outputs, labeled, context.class_weight)
    encoded = encoded.drop_zero_weight_rows(context.n_threads, "labeled target")
    if isinstance(outputs, RegressionOutputs):
        assert encoded.y is not None
        features = encoded.features
        check_regression_sentinels(
            encoded.y,
            outputs.code_frequencies,
            lambda: _compute_y_moments(model),
            lambda indices: model.predict(
                "predict", features.select_rows(indices).to_native(), False, context.n_threads
            ),
        )
    return outputs, encoded


def _compute_y_moments(model: FittedModel) -> tuple[FloatArray, FloatArray]:
    """Return the mean and the standard deviation of each output in the source."""
    assert model.source
    statistics = model.source.statistics
    variances = statistics.y_gram.diagonal() / statistics.total_weight
    return statistics.y_mean, np.sqrt(np.maximum(variances, 0))


def check_source_options(model: FittedModel, current: FitOptions) -> None:
    assert model.source
    fitted, selected_alpha = model.source.options, model.hyperparameters.source_alpha
    is_changed = {
        "hidden": current.hidden_description != fitted.hidden_description,
        "source_alpha": current.ridge_alpha not in (fitted.ridge_alpha, selected_alpha),
        "fit_intercept": current.fit_intercept != fitted.fit_intercept,
    }
    if any(is_changed.values()):
        names = " and ".join(name for name in is_changed if is_changed[name])
        raise ValueError(f"{names} changed after the source was fitted; fit the source again")


def _sort_classes(
    outputs: ClassificationOutputs, output_layer: OutputLayer
) -> tuple[ClassificationOutputs, OutputLayer]:
    order = np.argsort(outputs.classes)
    return ClassificationOutputs(outputs.classes[order]), replace(
        output_layer,
        output_weights=output_layer.output_weights[:, order],
        intercept=output_layer.intercept[order],
    )
