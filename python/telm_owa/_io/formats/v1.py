"""The reader of format 1, which stores each estimator's attributes under their own names.

The header's "model" is a tree of the tags of codec.py, and of two more:
{"estimator": [class, parameters, attributes]} and, inside a stream, {"record": [name, fields]}.

The reader upgrades it to format 2: the keyword arguments of `_build_record` are file keys. Each
attribute is popped as it is consumed, so that any remaining one is unknown.
"""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..._model.model import SelectedHyperparameters
from ..._model.options import FitOptions
from ..._training.layer_config import HiddenLayerSpec, describe_layer, resolve_layer_config
from ..._training.options import build_ridge_options, build_transfer_options
from ..codec import NamedArrays, decode_value
from ..schema import ESTIMATORS, build_record, check_keys
from ..shapes import DimensionScope, list_children
from ..stored import StoredEstimator, StoredFrozenEstimator
from . import v2

type _Fields = dict[str, Any]

_LAYER_KEYS = ("scaling", "center", "scale", "bias", "weights", "signs", "input_signs", "gain")

_build_record = partial(build_record, v2.RECORDS)

# By attribute or field name, in the notation of shapes.py. A tuple's items each have a shape.
_SHAPES: dict[str, str | tuple[str, ...]] = {
    "n_features_in_": "d",
    "feature_names_in_": "d",
    "classes_": "C",
    "n_outputs_": "C",
    "n_hidden_": "L",
    "center_": "d",
    "scale_": "d",
    "bias_": "L",
    "weights_": "d L",
    "signs_": "sign_rows sign_columns",
    "input_signs_": "d",
    "output_weights_": "L C",
    "intercept_": "C",
    "_source_classes": "class_count",
    "_stored_rows": ("L", "N L", "N C"),
    "shift": ("L", "C"),
    "sums": "packed_size",
    "sample_keys": "sample_size",
    "rows": "N d",
    "targets": "N [C]",
    "weights": "N",
}


def check_shapes(node: Any, scope: DimensionScope) -> None:
    """Check the shapes of every estimator and record under `node`."""
    match node:
        case {"estimator": [_, parameters, dict(fields)]}:
            for parameter in list_children(parameters):
                check_shapes(parameter, scope.add_child())
        case {"record": [_, dict(fields)]}:
            scope = scope.add_child("N")
        case _:
            fields = {}
            for child in list_children(node):
                check_shapes(child, scope)
    for key, value in fields.items():
        match _SHAPES.get(key), value:
            case str(shape), _:
                scope.check_value(key, value, shape)
            case tuple(shapes), {"tuple": items}:
                for item, shape in zip(items, shapes, strict=True):
                    scope.check_value(key, item, shape)
            case None, {"dict": pairs} if key == "_source":
                _check_source_shapes(dict(pairs), scope.add_child("C"))
            case _:
                check_shapes(value, scope)


def _check_source_shapes(values: _Fields, scope: DimensionScope) -> None:
    for key, field in v2.RECORDS["Summary"].fields.items():
        if field.shape and key in values:
            scope.check_value(f"_source.{key}", values[key], field.shape)


def decode_archive(header: _Fields, arrays: NamedArrays) -> StoredEstimator:
    def decode_record(tag: str, content: Any) -> Any:
        name, *sections = content
        decoded = [
            {key: decode_value(node, arrays, decode_record) for key, node in section.items()}
            for section in sections
        ]
        if tag == "estimator":
            return _upgrade_estimator(name, *decoded)
        (fields,) = decoded
        return _build_record(name, **fields, totals=None) if name == "Examples" else fields

    stored = decode_value(header["model"], arrays, decode_record)
    if not isinstance(stored, StoredEstimator):
        raise ValueError(f"the header's model must be an estimator, got {type(stored).__name__}")
    return stored


def _upgrade_estimator(
    class_name: str, parameters: _Fields, attributes: _Fields
) -> StoredEstimator:
    check_keys(class_name, parameters, ESTIMATORS[class_name].parameter_names)
    estimator = StoredEstimator(class_name, parameters, None)
    if not attributes:
        return estimator
    count, names = attributes.pop("n_features_in_"), attributes.pop("feature_names_in_", None)
    feature_info = _build_record("Columns", count=count, names=names)
    if class_name == "HiddenLayer":
        layer = _upgrade_layer(parameters, attributes)
        state = _build_record("Transformer", columns=feature_info, layer=layer)
    else:
        shared = {"columns": feature_info, "outputs": _upgrade_outputs(attributes)}
        stream = attributes.pop("_stream", None)
        model = _upgrade_model(estimator, shared, attributes) if attributes or not stream else None
        state = _upgrade_stream(estimator, shared, stream, model) if stream else model
    if attributes:
        raise ValueError(f"{class_name} has unknown attributes {sorted(attributes)}")
    return replace(estimator, state=state)


def _upgrade_layer(parameters: _Fields, attributes: _Fields) -> Any:
    fields = {key: attributes.pop(f"{key}_") for key in _LAYER_KEYS}
    has_given_weights, seed = not isinstance(parameters["weights"], str), parameters["random_state"]
    config = _build_record(
        "Recipe",
        n_hidden=attributes.pop("n_hidden_"),
        activation=parameters["activation"],
        kind="given" if has_given_weights else parameters["weights"],
        weights=fields["weights"] if has_given_weights else None,
        bias=None if parameters["bias"] is None else fields["bias"],
        gain=None if has_given_weights else parameters["gain"],
        scaling=parameters["scaling"],
        seed=seed if type(seed) is int else None,
    )
    fields |= {"n_linear": 0, "linear_gain": 1.0, "is_frozen": False}
    return _build_record("Layer", recipe=config, activation=parameters["activation"], **fields)


def _upgrade_outputs(attributes: _Fields) -> Any:
    if "classes_" not in attributes:
        count, is_1d = attributes.pop("n_outputs_"), attributes.pop("_single_output")
        return _build_record("Values", count=count, is_flat=is_1d)
    classes, dtype = attributes.pop("classes_"), attributes.pop("_label_dtype", None)
    if dtype is None:
        return _build_record("Classes", labels=classes)
    return _build_record("MultiLabel", labels=classes, dtype=dtype)


def _get_layer_spec(estimator: StoredEstimator) -> Any:
    """Return the parameter `hidden`, as a HiddenLayerSpec if it is a layer."""
    hidden = estimator.parameters["hidden"]
    is_frozen = isinstance(hidden, StoredFrozenEstimator)
    layer = hidden.estimator if is_frozen else hidden
    if not isinstance(layer, StoredEstimator):
        return hidden
    state: Any = layer.state
    return HiddenLayerSpec(**layer.parameters, state=state, is_frozen=is_frozen)


def _get_fitted_layer(estimator: StoredEstimator, transformer: Any) -> Any:
    is_frozen = isinstance(estimator.parameters["hidden"], StoredFrozenEstimator)
    return replace(transformer.state.layer, is_frozen=is_frozen)


def _build_fit_options(estimator: StoredEstimator) -> FitOptions:
    """Format 1 does not store the options of the fit, so the parameters must stand for them."""
    schema, parameters = ESTIMATORS[estimator.class_name], SimpleNamespace(**estimator.parameters)
    is_regression = not schema.is_classifier
    if not schema.has_source:
        return build_ridge_options(parameters, "alpha", is_regression)
    hidden_description = describe_layer(_get_layer_spec(estimator))
    return build_transfer_options(parameters, is_regression, hidden_description)


def _upgrade_model(estimator: StoredEstimator, shared: _Fields, attributes: _Fields) -> Any:
    outputs, statistics = shared["outputs"], attributes.pop("_source", None)
    output_scale = np.ones(outputs.count)
    if not outputs.is_classification:
        output_scale = np.sqrt(
            np.abs(np.diagonal(statistics["target_gram"]) / statistics["weight"])
        )
    output_layer = _build_record(
        "Solution",
        weights=attributes.pop("output_weights_"),
        intercept=attributes.pop("intercept_"),
        temperature=attributes.pop("temperature_") if outputs.is_classification else 1.0,
        spread=output_scale,
        uncertainty=None,
    )
    neighbors = attributes.pop("_stored_rows", None)
    if neighbors is not None:
        center, directions, scores = neighbors
        neighbors = _build_record("StoredRows", center=center, directions=directions, scores=scores)
    hyperparameters = {key: attributes.pop(f"{key}_", None) for key in v2.RECORDS["Chosen"].fields}
    model = _build_record(
        "Model",
        **shared,
        layer=_get_fitted_layer(estimator, attributes.pop("hidden_")),
        solution=output_layer,
        form=attributes.pop("form_"),
        chosen=_build_record("Chosen", **hyperparameters),
        source=None,
        stored_rows=neighbors,
    )
    if attributes.pop("_source_is_useless", None) is None:
        return model  # only TELM-OWA has this attribute, and only it uses the source statistics
    statistics = _build_record(
        "Summary", **statistics, solve_error=0.0, errors=np.zeros(0), linear_ratio=0.0
    )
    if outputs.is_classification:
        outputs = _build_record("Classes", labels=attributes.pop("_source_classes"))
    is_adapted = model.hyperparameters.alpha is not None
    source = _build_record(
        "Source",
        settings=_build_fit_options(estimator),
        summary=statistics,
        inputs=None,
        model=_reconstruct_unadapted_model(model, outputs, statistics) if is_adapted else None,
    )
    return replace(model, source=source)


def _reconstruct_unadapted_model(adapted: Any, outputs: Any, statistics: Any) -> Any:
    """An adapted model of format 1 stores only the source statistics."""
    output_weights = (statistics.coefficients @ statistics.basis).T
    intercept = statistics.y_mean - statistics.hidden_mean @ output_weights
    output_layer = replace(
        adapted.output_layer,
        output_weights=output_weights,
        intercept=statistics.is_centered * intercept,
        output_scale=adapted.output_layer.output_scale[: outputs.count],
    )
    return replace(
        adapted,
        outputs=outputs,
        output_layer=output_layer,
        hyperparameters=SelectedHyperparameters(adapted.hyperparameters.source_alpha),
        stored_neighbors=None,
    )


def _upgrade_stream(
    estimator: StoredEstimator, shared: _Fields, stream: _Fields, model: Any
) -> Any:
    statistics = sample_keys = None
    if stream["summing"] is None:
        spec = _get_layer_spec(estimator)
        hidden = resolve_layer_config(spec, shared["columns"], None, 1, stream["seed"])
    else:
        layer = _get_fitted_layer(estimator, stream["summing"]["layer"])
        hidden = replace(layer, config=replace(layer.config, seed=stream["seed"]))
        hidden_shift, y_shift = stream["summing"]["shift"]
        accumulator_config = _build_record(
            "Summing", layer=hidden, hidden_shift=hidden_shift, target_shift=y_shift
        )
        fields = stream["totals"]
        sample_keys, sample = fields.pop("sample_keys"), fields["sample"]
        inverse_sampling_rate = fields["n_rows"] / len(sample)  # format 1 samples uniformly
        class_totals = inverse_sampling_rate * sample.compute_class_totals()
        fields["sample"] = replace(sample, class_totals=class_totals)
        statistics = _build_record("Totals", summing=accumulator_config, **fields)
    return _build_record(
        "Stream",
        **shared,
        settings=_build_fit_options(estimator),
        hidden=hidden,
        pending=stream["pending"],
        totals=statistics,
        sample_keys=sample_keys,
        model=model,
    )
