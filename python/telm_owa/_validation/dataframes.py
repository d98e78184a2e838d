"""Data frames and their columns, read through narwhals."""

import sys
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from narwhals import DataFrame, Series

MAX_EXACT_INTEGER = 2**53  # float64 represents every integer up to this magnitude

_PLAIN_TYPES = (np.ndarray, np.generic, list, tuple, int, float, type(None))


def _is_instance(value: object, module_name: str, *class_names: str) -> bool:
    """`isinstance`, without importing the module."""
    module = sys.modules.get(module_name)
    return module is not None and any(
        isinstance(value, getattr(module, class_name, ())) for class_name in class_names
    )


def materialize_frame(value: Any) -> Any:
    """Convert the frames and columns that narwhals does not read. Other values pass through."""
    if isinstance(value, _PLAIN_TYPES):
        return value
    if _is_instance(value, "dask.dataframe", "DataFrame", "Series"):
        return value.compute()
    if _is_instance(value, "pyarrow", "RecordBatch"):
        return sys.modules["pyarrow"].Table.from_batches([value])
    if _is_instance(value, "pyarrow", "Array"):
        return sys.modules["pyarrow"].chunked_array([value])
    if _is_instance(value, "pandas.api.extensions", "ExtensionArray") or _is_instance(
        value, "pandas", "Index"
    ):
        return sys.modules["pandas"].Series(value)
    return value


def _wrap(name: str, value: Any) -> Any:
    """Return a narwhals DataFrame or Series, or None if `value` is neither."""
    if isinstance(value, _PLAIN_TYPES) or _is_instance(
        value, "scipy.sparse", "sparray", "spmatrix"
    ):
        return None
    import narwhals.stable.v2 as nw

    try:
        wrapped = nw.from_native(materialize_frame(value), allow_series=True, pass_through=True)
    except nw.exceptions.DuplicateError as error:
        raise ValueError(f"{name} has duplicate column names. {error}") from None
    if isinstance(wrapped, nw.LazyFrame):
        raise ValueError(f"{name} is a lazy frame ({type(value).__name__}); collect it first")
    if isinstance(wrapped, nw.DataFrame) and wrapped.shape[1] == 0:
        raise ValueError(
            f"{name} is a data frame with no columns (shape={wrapped.shape}); if it was read from "
            "a file, check the separator"
        )
    return wrapped if isinstance(wrapped, (nw.DataFrame, nw.Series)) else None


def wrap_frame(name: str, value: Any) -> "DataFrame[Any] | None":
    """Return the argument `name` as a narwhals DataFrame, or None if it is not a data frame."""
    wrapped = _wrap(name, value)
    return wrapped if hasattr(wrapped, "columns") else None


def get_string_names(frame: "DataFrame[Any]") -> list[str] | None:
    """As in scikit-learn, columns count as named only if every name is a string."""
    names = frame.columns
    return names if set(map(type, names)) == {str} else None


def _read_column(column: "Series[Any]") -> NDArray[Any]:
    """Return the values, with NaN, NaT or None for each null.

    `to_numpy` never sees a null: pyarrow would replace one in a dictionary column by a category,
    and every library would round large integers to float64.
    """
    import narwhals.stable.v2 as nw

    null_mask = column.is_null()
    is_null = np.asarray(null_mask.to_numpy(), bool)
    if len(column) and is_null.all():
        return np.full(len(column), np.nan)
    if column.dtype in (nw.Int128, nw.UInt128):  # NumPy has no such dtype
        return np.array(column.to_list(), object)
    if not is_null.any():
        return column.to_numpy()
    try:
        present = column.filter(~null_mask).to_numpy()
    except NotImplementedError:  # pyarrow cannot filter view types or run-end encodings
        return np.array(column.to_list(), object)
    shape = (len(column), *present.shape[1:])
    if present.dtype.kind in "fmM":
        values = np.full(shape, np.nan if present.dtype.kind == "f" else "NaT", present.dtype)
    else:
        values = np.full(shape, np.nan if is_exact_in_float64(present) else None)
    values[~is_null] = present
    return values


def is_exact_in_float64(values: NDArray[Any]) -> bool:
    """Whether a non-empty array holds integers that float64 represents exactly."""
    return (
        values.dtype.kind in "iu"
        and max(-int(values.min()), int(values.max())) <= MAX_EXACT_INTEGER
    )


def read_values(name: str, value: Any) -> NDArray[Any] | None:
    """Return the array of a data frame or a column, or None if `value` is neither."""
    wrapped = _wrap(name, value)
    if not hasattr(wrapped, "columns"):
        return None if wrapped is None else _read_column(wrapped)
    if (values := _read_numeric_frame(wrapped)) is not None and wrapped.shape[1] > 1:
        return values
    columns = [_read_column(column) for column in wrapped.iter_columns()]
    dtype_kinds = {column.dtype.kind for column in columns}
    if len(dtype_kinds) > 1 and not dtype_kinds <= set("fiub"):
        columns = list(map(_convert_to_objects, columns))
    return np.column_stack(columns)


def _convert_to_objects(column: NDArray[Any]) -> NDArray[Any]:
    if column.dtype.kind in "mM":  # nanoseconds would become integers
        column = column.astype(f"{column.dtype.kind}8[us]")
    return column.astype(object)


def _check_real_column(array: NDArray[Any]) -> None:
    """Raise TypeError for the values that a cast to float64 would misread."""
    if array.ndim != 1:
        raise TypeError(f"each entry has shape {array.shape[1:]}")
    entry_types = set(map(type, array)) if array.dtype.kind == "O" else {array.dtype.type}
    for entry_type in entry_types:
        if issubclass(entry_type, (np.datetime64, np.timedelta64, np.complexfloating)):
            raise TypeError(f"{entry_type.__name__} is not a real number")


def _read_numeric_frame(frame: "DataFrame[Any]") -> NDArray[Any] | None:
    """Convert a frame of plain numbers in one call, without a copy where its library allows that.

    Nulls become NaN. Return None for any other frame.
    """
    if frame.implementation.is_pandas():  # narwhals takes much longer to list a wide frame's dtypes
        native = frame.to_native()
        dtypes = set(native.dtypes)
        if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in dtypes):
            return None
        values: NDArray[Any] = native.to_numpy()
        return values
    import narwhals.stable.v2 as nw

    plain_dtypes = (nw.Float64, nw.Float32, nw.Int64, nw.Int32, nw.Int16, nw.Int8, nw.UInt8)
    if not all(dtype in plain_dtypes for dtype in set(frame.schema.values())):
        return None
    values = frame.to_numpy()
    return values if values.dtype.kind in "fiu" else None


def read_features(frame: "DataFrame[Any]") -> NDArray[Any]:
    """Return X as a real array, with NaN for each null. An error names the column."""
    if len(frame) == 0:
        raise ValueError(f"X is a data frame with 0 samples (shape={frame.shape})")
    if (values := _read_numeric_frame(frame)) is not None:
        return values
    values = np.empty(frame.shape, order="F")
    for index, column in enumerate(frame.iter_columns()):
        try:
            array = _read_column(column)
            _check_real_column(array)
            values[:, index] = array
        except (ValueError, TypeError, OverflowError) as error:
            raise ValueError(
                f"X must hold real numbers, got {column.dtype} in column {column.name!r}: {error}"
            ) from None
    return values
