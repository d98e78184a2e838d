"""The encoding of labels, parameters and arrays as JSON plus named arrays, in every format."""

import datetime
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

from .._validation.arrays import is_sparse
from .._validation.features import FeatureMatrix, check_sparse_indices, wrap_matrix
from .stored import StoredFrozenEstimator

type NamedArrays = dict[str, NDArray[Any]]


class _TextCodec(NamedTuple):
    value_type: type
    to_text: Callable[[Any], str]
    from_text: Callable[[str], Any]


_TEXT_CODECS = {
    "float": _TextCodec(float, repr, float),  # JSON has no NaN or infinity
    "bytes": _TextCodec(bytes, bytes.hex, bytes.fromhex),
    "date": _TextCodec(datetime.date, str, datetime.date.fromisoformat),
    "time": _TextCodec(datetime.time, str, datetime.time.fromisoformat),
    "decimal": _TextCodec(Decimal, str, Decimal),
}
_BIT_GENERATORS = ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
_MT19937_STATE_LENGTH = 624
_PHILOX_BUFFER_LENGTH = 4


def encode_value(
    value: Any, name: str, arrays: NamedArrays, fallback: Callable[[Any, str], Any]
) -> Any:
    """Encode a JSON scalar as itself, and any other value as {tag: content}.

    An array is added to `arrays` under `name`, unless the same object is there already.
    `fallback(value, name)` encodes the types that this module does not know.
    """

    def encode_child(child: Any) -> Any:
        return encode_value(child, name, arrays, fallback)

    def encode_items(items: Any) -> list[Any]:
        return [
            encode_value(item, f"{name}.{index}", arrays, fallback)
            for index, item in enumerate(items)
        ]

    if isinstance(value, np.generic):
        if value.dtype.kind not in "biufSU" or isinstance(value, np.longdouble):
            return {"scalar": encode_child(np.asarray(value))}
        value = value.item()
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is float and math.isfinite(value):
        return value
    for tag, codec in _TEXT_CODECS.items():
        if type(value) is codec.value_type:
            return {tag: codec.to_text(value)}
    if isinstance(value, (datetime.datetime, datetime.timedelta)):
        return _encode_time(value)
    if isinstance(value, Fraction):
        return {"fraction": [value.numerator, value.denominator]}
    if isinstance(value, np.ndarray) and value.dtype.kind in "OT":
        return {"objects" if value.dtype.kind == "O" else "strings": encode_items(value.tolist())}
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        member_name = next((key for key, array in arrays.items() if array is value), name)
        arrays[member_name] = value
        return {"array": member_name}
    if isinstance(value, (tuple, list)):
        return {"tuple" if isinstance(value, tuple) else "list": encode_items(value)}
    if isinstance(value, Mapping):
        return {"dict": [pair["tuple"] for pair in encode_items(value.items())]}
    if isinstance(value, FeatureMatrix) and is_sparse(matrix := value.matrix):
        components = matrix.data, matrix.indices, matrix.indptr, matrix.shape
        return {"sparse_rows": encode_items(components)}
    if isinstance(value, FeatureMatrix):
        return {"rows": encode_child(value.matrix)}
    if isinstance(value, np.random.RandomState):
        return {"random_state": encode_child(value.get_state(legacy=False))}
    if isinstance(value, np.random.Generator):
        return {"generator": encode_child(dict(value.bit_generator.state))}
    if isinstance(value, StoredFrozenEstimator):
        return {"frozen": encode_child(value.estimator)}
    if hasattr(value, "__array__") and (array := np.asarray(value)).dtype.kind in "fiub":
        return encode_child(array)  # a layer's weights may be a data frame
    return fallback(value, name)


def _encode_time(value: datetime.datetime | datetime.timedelta) -> Any:
    """pandas' subclasses are encoded as the standard types, to which they compare equal."""
    if getattr(value, "nanosecond", 0) or getattr(value, "nanoseconds", 0):
        raise ValueError(
            f"cannot save {value!r} with nanosecond precision; use datetime64 or timedelta64"
        )
    if isinstance(value, datetime.timedelta):
        return {"timedelta": [value.days, value.seconds, value.microseconds]}
    return {"datetime": [value.isoformat(), getattr(value.tzinfo, "key", None)]}


def decode_value(node: Any, arrays: NamedArrays, fallback: Callable[[str, Any], Any]) -> Any:
    """`fallback(tag, content)` decodes unknown tags. Malformed input can raise any exception."""

    def decode_child(child: Any) -> Any:
        return decode_value(child, arrays, fallback)

    def decode_items(items: list[Any]) -> list[Any]:
        return [decode_child(item) for item in items]

    if not isinstance(node, (dict, list)):
        return node
    match list(dict(node).items()):
        case [("array", name)]:
            return arrays[name]
        case [("scalar", content)]:
            return decode_child(content).reshape(())[()]
        case [(tag, str(text))] if tag in _TEXT_CODECS:
            return _TEXT_CODECS[tag].from_text(text)
        case [("datetime", [text, time_zone])]:
            timestamp = datetime.datetime.fromisoformat(text)
            return timestamp if time_zone is None else timestamp.astimezone(ZoneInfo(time_zone))
        case [("timedelta", components)]:
            return datetime.timedelta(*components)
        case [("fraction", [numerator, denominator])]:
            return Fraction(numerator, denominator)
        case [("strings", items)]:
            return np.array(decode_items(items), "T")
        case [("objects", items)]:
            return np.fromiter(decode_items(items), object)
        case [("tuple", items)]:
            return tuple(decode_items(items))
        case [("list", items)]:
            return decode_items(items)
        case [("dict", pairs)]:
            return dict(map(decode_items, pairs))
        case [("rows", content)]:
            return FeatureMatrix(decode_child(content))
        case [("sparse_rows", items)]:
            return _build_sparse_features(*decode_items(items))
        case [("random_state" | "generator" as tag, content)]:
            return _build_random_generator(tag, decode_child(content))
        case [("frozen", content)]:
            return StoredFrozenEstimator(decode_child(content))
        case [(tag, content)]:
            return fallback(tag, content)
    raise ValueError(f"a tagged value must have exactly one key, got {list(node)}")


def _build_sparse_features(data: Any, indices: Any, indptr: Any, shape: Any) -> FeatureMatrix:
    from scipy import sparse

    if (data.dtype.kind, indices.dtype.kind, indptr.dtype.kind) != ("f", "i", "i"):
        raise ValueError(
            "sparse_rows must have float data and integer indices and indptr, "
            f"got {data.dtype}, {indices.dtype} and {indptr.dtype}"
        )
    matrix = sparse.csr_array((data, indices, indptr), shape=shape)
    check_sparse_indices(matrix)
    return wrap_matrix(matrix)


def _build_random_generator(tag: str, state: Any) -> Any:
    if (name := state["bit_generator"]) not in _BIT_GENERATORS:
        raise ValueError(f"bit_generator must be one of {_BIT_GENERATORS}, got {name!r}")
    # NumPy does not validate these offsets, and would read out of bounds.
    offset, buffer_offset = state["state"].get("pos", 0), state.get("buffer_pos", 0)
    if not (0 <= offset <= _MT19937_STATE_LENGTH and 0 <= buffer_offset <= _PHILOX_BUFFER_LENGTH):
        raise ValueError(f"{name} has pos={offset} or buffer_pos={buffer_offset} out of range")
    bit_generator = getattr(np.random, name)()
    if tag == "generator":
        bit_generator.state = state
        return np.random.Generator(bit_generator)
    random_state = np.random.RandomState(bit_generator)
    random_state.set_state(state)
    return random_state
