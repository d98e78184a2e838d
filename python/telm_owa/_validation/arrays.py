"""Array type aliases, container predicates, and validation of dense arrays."""

import sys
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .dataframes import read_values

type FloatArray = NDArray[np.float64]
type IndexArray = NDArray[np.intp]
type BoolArray = NDArray[np.bool_]


def is_dask_array(value: object) -> bool:
    module = sys.modules.get("dask.array")
    return module is not None and isinstance(value, module.Array)


def is_sparse(value: object) -> bool:
    module = sys.modules.get("scipy.sparse")
    return module is not None and module.issparse(value)


def is_numeric_ndarray(X: Any) -> bool:
    """Whether X is a non-empty 2-D array that the core can read without conversion."""
    return (
        (type(X) is np.ndarray or type(X) is np.memmap)
        and X.ndim == 2
        and X.size > 0
        and X.dtype.kind in "fiub"
        and X.itemsize <= 8
    )


def convert_tensor(value: Any) -> Any:
    """Convert a PyTorch tensor, or an array of a float type that NumPy lacks, to a NumPy array.

    bfloat16 and float8 widen exactly to float32. Other values pass through.
    """
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        tensor = value.detach()
        is_narrow = tensor.is_floating_point() and tensor.element_size() < 4
        return np.asarray(tensor.float() if is_narrow and tensor.dtype != torch.float16 else tensor)
    dtype = getattr(value, "dtype", None)
    if isinstance(dtype, np.dtype) and dtype.type.__module__.startswith("ml_dtypes"):  # as in JAX
        return np.asanyarray(value).astype(np.float32 if np.can_cast(dtype, "f4") else np.complex64)
    return value


def convert_to_array(name: str, value: Any) -> NDArray[Any]:
    """Convert any container. A null in a data frame or a column becomes NaN, NaT or None."""
    if type(value) is np.ndarray and value.dtype.isbuiltin == 1:
        return value
    if np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries")
    value = convert_tensor(value)
    if (values := read_values(name, value)) is not None:
        return values
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array: {error}") from None


def validate_real_array(name: str, value: Any, allowed_ndims: tuple[int, ...]) -> NDArray[Any]:
    """Return a non-empty array of real numbers, without copying one that is already valid."""
    array = convert_to_array(name, value)
    if array.dtype.kind == "O" and all(isinstance(entry, Decimal) for entry in array.flat):
        array = array.astype(np.float64)
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold real numbers, got dtype {array.dtype}")
    if array.ndim not in allowed_ndims or array.size == 0:
        expected = " or ".join(f"{ndim}-D" for ndim in allowed_ndims)
        raise ValueError(f"{name} must be {expected} and not empty, got shape {array.shape}")
    return array


def check_finite(name: str, array: NDArray[Any], location: str = "") -> None:
    if not np.isfinite(array).all():
        invalid_value = "NaN" if np.isnan(array).any() else "infinity"
        raise ValueError(f"Input {name} contains {invalid_value}{location}.")


def ensure_aligned(array: NDArray[Any], dtype: type[np.floating[Any]]) -> NDArray[Any]:
    """Return an aligned array of `dtype`, copying only if necessary."""
    return array if array.dtype == dtype and array.flags.aligned else array.astype(dtype)
