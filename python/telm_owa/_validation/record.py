"""Immutable dataclasses, whose derived values can therefore be cached."""

from dataclasses import dataclass, fields, replace
from typing import Any, dataclass_transform


@dataclass_transform(eq_default=False, frozen_default=True)
class Record:
    def __init_subclass__(cls) -> None:
        # Only mypy enforces immutability: frozen=True makes every constructor call slower.
        dataclass(cls, eq=False)

    def __getstate__(self: Any) -> dict[str, Any]:
        """Omit cached properties, since native handles cannot be pickled."""
        return {field.name: getattr(self, field.name) for field in fields(self)}


def replace_nested_field(record: Any, path: list[str], value: Any) -> Any:
    """Copy `record`, with `value` at the attribute path `path`."""
    name, *subpath = path
    if subpath:
        value = replace_nested_field(getattr(record, name), subpath, value)
    return replace(record, **{name: value})
