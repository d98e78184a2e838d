"""Consistency checks of a fitted state, before it is saved and after it is loaded."""

from typing import Any

import numpy as np

from .._model.layer import FittedTransformer, Layer
from .._model.model import FittedModel
from .._model.outputs import ClassificationOutputs, MultilabelOutputs, Outputs, RegressionOutputs
from .._model.sample_summary import DenseMoments
from .._model.stream import Stream
from .._native import core
from .._training.layer import fit_layer
from .._training.source import make_accumulator_config
from .._validation.features import FeatureInfo
from .._validation.parameters import validate_positive_int
from .schema import ESTIMATORS
from .stored import StoredEstimator

_MAX_STREAM_ROWS = 2**62


def check_stored_estimator(stored: StoredEstimator) -> None:
    class_name, state = stored.class_name, stored.state
    schema = ESTIMATORS[class_name]
    _require(
        isinstance(state, schema.state_classes),
        f"{class_name} cannot have a state of type {type(state).__name__}",
    )
    assert state
    n_features = validate_positive_int("n_features_in_", state.feature_info.count)
    if (names := state.feature_info.names) is not None:
        _check_shape("feature_names_in_", names, (n_features,))
    if isinstance(state, FittedTransformer):
        _check_layer(state.layer, state.feature_info)
        return
    outputs = state.outputs
    _check_outputs(outputs)
    _require(
        outputs.is_classification == schema.is_classifier
        and not (schema.has_source and isinstance(outputs, MultilabelOutputs)),
        f"{class_name} cannot have {type(outputs).__name__}",
    )
    if isinstance(state, Stream):
        _check_stream(state)
        alignment = state.options.alignment
        _require(
            (alignment is not None) == schema.has_source,
            f"{class_name} cannot have a stream with alignment={alignment!r}",
        )
    if model := state.model if isinstance(state, Stream) else state:
        _require(
            (model.source is not None) == schema.has_source,
            f"{class_name} {'must' if schema.has_source else 'cannot'} have source statistics",
        )
        _check_model(model)


def _require(condition: object, message: str) -> None:
    if not condition:
        raise ValueError(f"the model is inconsistent: {message}")


def _check_shape(name: str, array: Any, expected: tuple[int, ...]) -> None:
    _require(array.shape == expected, f"{name} must have shape {expected}, got {array.shape}")


def _check_float_array(name: str, array: Any, *shape: int) -> None:
    _check_shape(name, array, shape)
    _require(array.dtype == np.float64, f"{name} must be float64, got {array.dtype}")
    _require(np.isfinite(array).all(), f"{name} contains NaN or infinity")


def _check_layer(layer: Layer, feature_info: FeatureInfo) -> None:
    _ = layer.native  # the core validates the parameters when it builds the layer
    _check_shape("center_", layer.center, (feature_info.count,))


def _check_outputs(outputs: Outputs) -> None:
    if isinstance(outputs, RegressionOutputs):
        _require(
            outputs.count == 1 if outputs.is_1d else outputs.count > 0,
            f"n_outputs_ must be {'1' if outputs.is_1d else 'positive'}, got {outputs.count}",
        )
        return
    classes = outputs.classes
    _require(classes.ndim == 1, f"classes_ must be 1-D, got shape {classes.shape}")
    _require(len(set(classes.tolist())) == len(classes), "classes_ has duplicates")
    if isinstance(outputs, MultilabelOutputs):
        _require(
            np.dtype(outputs.dtype).kind in "fiub",
            f"the dtype of multi-label y must be numeric, got {outputs.dtype}",
        )


def _check_model(model: FittedModel) -> None:
    _check_layer(model.layer, model.feature_info)
    _check_outputs(model.outputs)
    model.get_predictor(use_mixed_precision=True)  # the core validates the output layer
    if model.output_layer.uncertainty:
        model.predict("predict_std", np.zeros((1, model.feature_info.count)), True, 1)
    if model.source is None:
        return
    if (unadapted := model.unadapted) is not model:
        _require(
            type(unadapted.outputs) is type(model.outputs),
            f"the source has {type(unadapted.outputs).__name__}, "
            f"but the adapted model has {type(model.outputs).__name__}",
        )
        _check_model(unadapted)
        return
    _ = model.native_source  # the core validates the statistics when it copies them
    _check_shape("the source's y_mean", model.source.statistics.y_mean, (model.outputs.count,))


def _check_stream(stream: Stream) -> None:
    statistics, n_outputs = stream.statistics, stream.outputs.count
    sample = statistics.sample if statistics else None
    datasets = [*stream.pending_batches, *([] if sample is None else [sample])]
    _require(
        sample is not None or (stream.saved_rows if statistics else datasets),
        "the stream has no rows",
    )
    if statistics:
        layer = statistics.accumulator_config.layer
    else:
        layer = fit_layer(stream.hidden, datasets[0].subsample_rows(1), 1)
    _check_layer(layer, stream.feature_info)
    if isinstance(stream.outputs, ClassificationOutputs):
        expected: tuple[Any, ...] = np.dtype(np.int32), (), n_outputs
    else:
        expected = np.dtype(np.float64), (n_outputs,), n_outputs
    for dataset in datasets:
        y: Any = dataset.y
        actual = y.dtype, y.shape[1:], dataset.n_outputs
        _require(
            actual == expected,
            f"the stream's (y.dtype, y.shape[1:], n_outputs) must be {expected}, got {actual}",
        )
        _check_float_array("the stream's sample_weight", dataset.sample_weight, len(y))
        core.check_finite(dataset.features.to_native(), 0)
        make_accumulator_config(layer, dataset)  # the core validates shapes and class indices
    if statistics is None:
        return
    config, sample_size = statistics.accumulator_config, 1 if sample is None else len(sample)
    _check_float_array("the stream's hidden_shift", config.hidden_shift, layer.n_hidden)
    _check_float_array("the stream's y_shift", config.y_shift, n_outputs)
    _check_float_array(
        "the stream's sufficient_statistics",
        statistics.sufficient_statistics,
        core.get_packed_size(layer.n_hidden, n_outputs),
    )
    if sample is None:
        _check_saved_rows(stream)
    else:
        _require(stream.sample_keys is not None, "the stream lacks sample_keys")
        _check_shape("the stream's sample_keys", stream.sample_keys, (sample_size,))
    _require(
        sample_size <= statistics.row_count < _MAX_STREAM_ROWS,
        f"the stream's row_count must be in [{sample_size}, {_MAX_STREAM_ROWS}), "
        f"got {statistics.row_count}",
    )


def _check_saved_rows(stream: Stream) -> None:
    summary, selection = stream.saved_rows, stream.alpha_selection
    _require(stream.model, "a stream without rows must be solved")
    assert summary
    n_features, n_outputs = stream.feature_info.count, stream.outputs.count
    class_count = n_outputs if isinstance(stream.outputs, ClassificationOutputs) else 1
    all_counts = [record.counts for record in (stream.layer_rows, selection) if record]
    for totals in (summary.class_totals, *(counts.class_totals for counts in all_counts)):
        _check_float_array("the stream's class_totals", totals, class_count)
        _require(totals.min() >= 0 and totals.any(), f"class_totals are invalid: {totals}")
    sizes = summary.class_sizes
    _check_shape("the stream's class_sizes", sizes, (class_count,))
    _require(
        sizes.dtype.kind == "i" and sizes.min() >= 0 and sizes.any(),
        f"class_sizes are invalid: {sizes}",
    )
    if stream.layer_rows:
        _check_float_array("norm_quantiles", stream.layer_rows.norm_quantiles, 9)
    moments = summary.moments
    if isinstance(moments, DenseMoments):
        _check_float_array("class_means", moments.class_means, class_count, n_features)
        _check_float_array("factors", moments.factors, len(moments.factors), n_features)
        _check_float_array("residual_std", moments.residual_std, n_features)
    else:
        row_count = 1 if len(moments.densities) == 1 else class_count
        _check_float_array("densities", moments.densities, row_count, n_features)
        _check_float_array("value_mean", moments.value_mean, n_features)
        _check_float_array("value_std", moments.value_std, n_features)
    if selection is None:
        return
    _require(
        0 <= selection.alpha < np.inf,
        f"alpha must be finite and non-negative, got {selection.alpha}",
    )
    _check_float_array("the stream's y_variance", selection.y_variance, n_outputs)
    for name, errors in (("loo_errors", selection.loo_errors), ("error_std", selection.error_std)):
        if errors is not None:
            _check_float_array(f"the stream's {name}", errors, n_outputs)
