"""The encoding of an estimator's parameters and of its state as records, from format 2 on."""

from typing import Any

from .codec import NamedArrays, decode_value, encode_value
from .schema import ESTIMATORS, RecordTable, build_record, check_keys
from .shapes import DimensionScope, list_children
from .stored import StoredEstimator


def encode_estimator(
    records: RecordTable, stored: StoredEstimator, arrays: NamedArrays, prefix: str = ""
) -> dict[str, Any]:
    """Return the JSON content, and add the arrays to `arrays` under names with `prefix`."""
    record_names = {schema.record_class: name for name, schema in records.items()}

    def encode_record(value: Any, path: str) -> Any:
        if isinstance(value, StoredEstimator):
            return {"estimator": encode_estimator(records, value, arrays, f"{path}.")}
        if (record_name := record_names.get(type(value))) is None:
            raise ValueError(
                f"cannot save a value of type {type(value).__name__} without pickle; "
                "use joblib or pickle"
            )
        fields = records[record_name].fields
        values = {key: getattr(value, field.attribute) for key, field in fields.items()}
        return {record_name: encode_fields(values, path)}

    def encode_fields(values: dict[str, Any], path: str) -> dict[str, Any]:
        return {
            key: encode_value(value, f"{path}.{key}".lstrip("."), arrays, encode_record)
            for key, value in values.items()
        }

    return {  # the state is first, so that an array shared with a parameter gets the state's name
        "class": stored.class_name,
        "state": encode_value(stored.state, prefix and f"{prefix}state", arrays, encode_record),
        "parameters": encode_fields(stored.parameters, f"{prefix}parameters"),
    }


def check_shapes(records: RecordTable, node: dict[str, Any], scope: DimensionScope) -> None:
    """Check the keys of the estimator `node`, and the keys and shapes of every record in it."""
    check_keys("the header", node, ("class", "state", "parameters"))
    check_keys(node["class"], node["parameters"], ESTIMATORS[node["class"]].parameter_names)
    _check_records(records, node, scope)


def _check_records(records: RecordTable, node: Any, scope: DimensionScope) -> None:
    match list(node.items()) if isinstance(node, dict) else None:
        case [("estimator", content)]:
            check_shapes(records, content, scope.add_child())
            return
        case [(record_name, dict(values))] if record_name in records:
            _, fields, local_dimensions = records[record_name]
            check_keys(record_name, values, fields)
            scope = scope.add_child(local_dimensions)
            for key, field in fields.items():
                if field.shape:
                    scope.check_value(f"{record_name}.{key}", values[key], field.shape)
    for child in list_children(node):
        _check_records(records, child, scope)


def decode_estimator(
    records: RecordTable, node: dict[str, Any], arrays: NamedArrays
) -> StoredEstimator:
    """`node` must have passed `check_shapes`."""

    def decode_record(tag: str, content: Any) -> Any:
        if tag == "estimator":
            return decode_estimator(records, content, arrays)
        return build_record(records, tag, **decode_fields(content))

    def decode_fields(fields: dict[str, Any]) -> dict[str, Any]:
        return {key: decode_value(child, arrays, decode_record) for key, child in fields.items()}

    state = decode_value(node["state"], arrays, decode_record)
    return StoredEstimator(node["class"], decode_fields(node["parameters"]), state)
