"""Checks of the members' shapes against one another, from a file's JSON header alone.

A field's shape lists its dimensions, such as "L C". A dimension is a number, or a name that must
have one value throughout its scope. A trailing one in brackets may be absent. A size of 0 always
passes, and validation.py checks the rest once the arrays are read.
"""

from collections.abc import Callable, Mapping
from typing import Any

from .._native import core

# Upper bounds of the dimensions that no other field repeats, from a function that gives the others.
_MAX_DIMENSIONS: dict[str, Callable[[Callable[[str], int]], int]] = {
    "rank": lambda get: get("C"),
    "class_count": lambda get: get("C"),
    "packed_size": lambda get: core.get_packed_size(get("L"), get("C")),
    "sign_rows": lambda get: 3 * get("L"),
    "sign_columns": lambda get: max(8 * get("L"), 512),
    "factor_count": lambda get: get("d"),
    "sample_size": lambda _: 512,
}


class DimensionScope:
    """The values of the named dimensions within an estimator or a record."""

    def __init__(self, shapes: Mapping[str, tuple[int, ...]]):
        self._shapes = shapes  # by member name
        self._parent: DimensionScope | None = None
        self._local_names: list[str] = []
        self._values: dict[str, tuple[int, str]] = {}  # each with the key that first gave it
        self._children: list[DimensionScope] = []

    def add_child(self, local_dimensions: str | None = None) -> "DimensionScope":
        """Return a scope that shares all but `local_dimensions`, or by default shares nothing."""
        child = DimensionScope(self._shapes)
        if local_dimensions is not None:
            child._parent, child._local_names = self, local_dimensions.split()
        self._children.append(child)
        return child

    def check_value(self, key: str, node: Any, dimensions: str) -> None:
        """Check the encoded value `node`, if it has a shape, and record its dimensions."""
        shape = self._get_shape(node)
        if shape is None or not any(shape):
            return
        names = dimensions.split()
        if len(shape) == len(names) - 1 and names[-1].startswith("["):
            names.pop()
        if len(shape) != len(names):
            raise ValueError(f"{key} must have shape ({', '.join(names)}), got {shape}")
        for name, size in zip((name.strip("[]") for name in names), shape, strict=True):
            if size == 0:
                continue
            default = (int(name), "the format") if name.isdigit() else (size, key)
            expected, origin = self._find_owner(name)._values.setdefault(name, default)
            if size != expected:
                raise ValueError(
                    f"the model is inconsistent: {key} has shape {shape}, "
                    f"but {origin} has {name} = {expected}"
                )

    def check_upper_bounds(self) -> None:
        for name, (size, key) in self._values.items():
            if name in _MAX_DIMENSIONS and size > (limit := _MAX_DIMENSIONS[name](self._get_size)):
                raise ValueError(
                    f"the model is inconsistent: {key} has {name} = {size}, over {limit}"
                )
        sign_count = self._get_size("sign_rows") * self._get_size("sign_columns")
        if 0 < sign_count < self._get_size("L"):  # in a layer alone, only the bias gives L
            raise ValueError(
                f"the model is inconsistent: {sign_count} signs are too few for "
                f"L = {self._get_size('L')}"
            )
        for child in self._children:
            child.check_upper_bounds()

    def _find_owner(self, name: str) -> "DimensionScope":
        if self._parent is None or name in self._local_names or name in _MAX_DIMENSIONS:
            return self
        return self._parent._find_owner(name)

    def _get_size(self, name: str) -> int:
        return self._find_owner(name)._values.get(name, (0, ""))[0]

    def _get_shape(self, node: Any) -> tuple[int, ...] | None:
        match node:
            case int():
                return (node,)
            case {"array": name} | {"rows": {"array": name}}:
                return self._shapes[name]
            case {"objects": list(items)} | {"strings": list(items)}:
                return (len(items),)
        return None


def list_member_names(node: Any) -> list[str]:
    """Return the archive members that the JSON under `node` refers to."""
    if isinstance(node, dict) and node.keys() == {"array"}:
        return [node["array"]]
    return [name for child in list_children(node) for name in list_member_names(child)]


def list_children(node: Any) -> list[Any]:
    """Return the values of a JSON object or the items of a JSON array."""
    if isinstance(node, dict):
        return list(node.values())
    return node if isinstance(node, list) else []
