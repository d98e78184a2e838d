"""Copies of an array in other memory layouts, or with entries replaced."""

import numpy as np


def make_unaligned(array):
    view = np.ndarray(array.shape, array.dtype, bytearray(array.nbytes + 1), offset=1)
    view[...] = array
    return view


LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "reversed": lambda array: np.flip(np.flip(array).copy()),
    "byte-swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": make_unaligned,
    "list": np.ndarray.tolist,
}


def replace_entries(array, index, value):
    """Return a copy with `value` at `index`: of dtype object for None or str, and else float."""
    array = array.astype(object if value is None or isinstance(value, str) else float)
    array[index] = value
    return array


def make_object_array(*values):
    return np.fromiter(values, object)
