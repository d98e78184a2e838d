"""The .npz container, and the dispatch on its format version."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import records
from .codec import NamedArrays
from .files import PathOrFile, describe_file, open_for_reading, open_for_writing
from .formats import v1, v2, v3
from .members import ArchiveMembers
from .schema import RecordTable, check_keys
from .shapes import DimensionScope, list_member_names
from .stored import StoredEstimator
from .validation import check_stored_estimator

FORMAT_VERSION = 3
_FORMAT_NAME = "telm-owa"
_HEADER_MEMBER = "header"


class _FormatReader(NamedTuple):
    check_shapes: Callable[[dict[str, Any], DimensionScope], None]
    decode: Callable[[dict[str, Any], NamedArrays], StoredEstimator]


def _make_record_reader(table: RecordTable) -> _FormatReader:
    return _FormatReader(
        partial(records.check_shapes, table), partial(records.decode_estimator, table)
    )


_READERS = {
    1: _FormatReader(v1.check_shapes, v1.decode_archive),
    2: _make_record_reader(v2.RECORDS),
    3: _make_record_reader(v3.RECORDS),
}


def write_archive(stored: StoredEstimator, path: PathOrFile) -> None:
    check_stored_estimator(stored)  # an unloadable file must not replace a valid one
    arrays: dict[str, Any] = {}
    content = records.encode_estimator(v3.RECORDS, stored, arrays)
    _check_shapes(FORMAT_VERSION, content, {name: array.shape for name, array in arrays.items()})
    header = {"format": _FORMAT_NAME, "version": FORMAT_VERSION} | content
    arrays[_HEADER_MEMBER] = np.frombuffer(json.dumps(header).encode(), np.uint8)
    with open_for_writing(path) as file:
        np.savez(file, **arrays)


def read_archive[T](path: PathOrFile, build: Callable[[StoredEstimator], T]) -> T:
    """Return `build(validated content)`. Any error after opening the file becomes a ValueError."""
    with open_for_reading(path) as file:
        try:
            stored = _decode_members(ArchiveMembers(file))
            check_stored_estimator(stored)
            return build(stored)
        except Exception as error:  # zipfile, json and NumPy raise many exception types
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(
                f"cannot load {describe_file(path)} as a telm-owa model: {cause}"
            ) from error


def _decode_members(members: ArchiveMembers) -> StoredEstimator:
    header = _read_header(members)
    if header.pop("format", None) != _FORMAT_NAME:
        raise ValueError("it was not written by telm_owa.save")
    if (version := header.pop("version")) not in _READERS:
        raise ValueError(
            f"its format version is {version!r}, and this release reads up to version "
            f"{FORMAT_VERSION}; a newer file needs an upgrade of telm-owa"
        )
    names = [name for name in members.names if name != _HEADER_MEMBER]
    shapes = {name: members.read_shape(name) for name in list_member_names(header)}
    _check_shapes(version, header, shapes)
    check_keys("the archive", names, shapes)
    return _READERS[version].decode(header, members.read_arrays(names))


def _read_header(members: ArchiveMembers) -> Any:
    if _HEADER_MEMBER not in members.names:
        return {}
    members.read_shape(_HEADER_MEMBER)
    return json.loads(members.read_arrays([_HEADER_MEMBER])[_HEADER_MEMBER].tobytes())


def _check_shapes(version: int, header: dict[str, Any], shapes: dict[str, tuple[int, ...]]) -> None:
    scope = DimensionScope(shapes)
    _READERS[version].check_shapes(header, scope)
    scope.check_upper_bounds()
