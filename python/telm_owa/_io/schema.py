"""The types of a format's schema, which maps the names in a file to classes and attributes.

The keys of each table in formats/, and their order, are that file format. Renaming a class or an
attribute changes only the tables' values.
"""

from collections.abc import Iterable
from functools import cache
from types import UnionType
from typing import Any, NamedTuple, TypeAliasType, Union, get_args, get_origin, get_type_hints

import numpy as np

from .._model.layer import FittedTransformer
from .._model.model import FittedModel
from .._model.stream import Stream


class Field(NamedTuple):
    attribute: str
    # The dimensions of an array, or the one that an integer gives. shapes.py defines the notation.
    shape: str | None = None


class RecordSchema(NamedTuple):
    record_class: type
    fields: dict[str, Field]  # by file key
    local_dimensions: str = ""  # those that may differ from the enclosing record's


type RecordTable = dict[str, RecordSchema]  # by the record's name in a file


class EstimatorSchema(NamedTuple):
    parameter_names: tuple[str, ...]
    state_classes: tuple[type, ...]
    is_classifier: bool = False
    has_source: bool = False  # whether its FittedModel has a SourceModel


_LAYER = ("n_hidden", "activation", "weights", "bias", "gain", "scaling", "random_state")
_ELM = (
    "hidden",
    "alpha",
    "fit_intercept",
    "form",
    "precision",
    "n_threads",
    "random_state",
    "verbose",
)
_ELM_CLASSIFIER = (*_ELM, "class_weight")
_TRANSFER = ("source_alpha", "source_weight", "alignment_weight", "alignment")

ESTIMATORS = {
    "HiddenLayer": EstimatorSchema(_LAYER, (FittedTransformer,)),
    "ELMClassifier": EstimatorSchema(_ELM_CLASSIFIER, (FittedModel, Stream), is_classifier=True),
    "ELMRegressor": EstimatorSchema(_ELM, (FittedModel, Stream)),
    "TELMOWAClassifier": EstimatorSchema(
        (*_ELM_CLASSIFIER, *_TRANSFER), (FittedModel, Stream), is_classifier=True, has_source=True
    ),
    "TELMOWARegressor": EstimatorSchema(
        (*_ELM, *_TRANSFER), (FittedModel, Stream), has_source=True
    ),
    "DAELMSClassifier": EstimatorSchema(
        (*_ELM_CLASSIFIER, "source_weight"), (FittedModel,), is_classifier=True
    ),
    "DAELMTClassifier": EstimatorSchema(
        (*_ELM_CLASSIFIER, "source_alpha", "unlabeled_weight"), (FittedModel,), is_classifier=True
    ),
    "SSELMClassifier": EstimatorSchema(
        (*_ELM_CLASSIFIER, "graph_weight"), (FittedModel,), is_classifier=True
    ),
}


def check_keys(container_name: str, actual: Iterable[str], expected: Iterable[str]) -> None:
    actual, expected = set(actual), set(expected)
    if unknown := actual - expected:
        raise ValueError(f"{container_name} has unknown keys {sorted(unknown)}")
    if missing := expected - actual:
        raise ValueError(f"{container_name} lacks the keys {sorted(missing)}")


def build_record(records: RecordTable, record_name: str, /, **values: Any) -> Any:
    """Build a record from values by file key, which must match the attributes' annotations."""
    record_class, fields, _ = records[record_name]
    check_keys(record_name, values, fields)
    annotations = _get_annotations(record_class)
    if invalid := [
        key
        for key, value in values.items()
        if not _has_type(value, annotations[fields[key].attribute])
    ]:
        raise ValueError(f"{record_name} has values of the wrong type in {invalid}")
    return record_class(**{fields[key].attribute: value for key, value in values.items()})


_get_annotations = cache(get_type_hints)


@cache
def _list_allowed_types(annotation: Any) -> tuple[tuple[Any, Any], ...]:
    """Return pairs of an allowed type and, for a tuple, the annotation of its items."""
    if isinstance(annotation, TypeAliasType):
        return _list_allowed_types(annotation.__value__)
    origin = get_origin(annotation)
    if origin in (Union, UnionType):
        return sum(map(_list_allowed_types, get_args(annotation)), ())
    if origin is tuple:
        return ((tuple, get_args(annotation)[0]),)
    if origin:  # an NDArray, whose dtype the core or validation.py checks
        return ((np.ndarray, None),)
    return ((float, None), (int, None)) if annotation is float else ((annotation, None),)


def _has_type(value: Any, annotation: Any) -> bool:
    for allowed_type, item_type in _list_allowed_types(annotation):
        if type(value) is allowed_type:
            return item_type is None or all(_has_type(item, item_type) for item in value)
    return False
