"""Concatenation of the domains into the arguments of `fit`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._validation.arrays import convert_tensor, convert_to_array, is_sparse
from .._validation.dataframes import (
    is_exact_in_float64,
    materialize_frame,
    read_features,
    wrap_frame,
)
from .._validation.features import check_container, stack_matrices
from .._validation.labels import (
    LabelArray,
    check_output_names,
    concatenate_labels,
    get_output_names,
    restore_integer_dtype,
    validate_y,
)


def _stack_frames(frames: list[Any]) -> Any:
    """Concatenate narwhals frames of one library. Columns of different dtypes are promoted."""
    native_frames, implementation = (
        [frame.to_native() for frame in frames],
        frames[0].implementation,
    )
    library = implementation.to_native_namespace()
    if implementation.is_polars():
        return library.concat(native_frames, how="vertical_relaxed")
    if implementation.is_pyarrow():
        return library.concat_tables(native_frames, promote_options="permissive")
    return library.concat(native_frames, ignore_index=True)


def _stack_features(matrices: list[Any]) -> Any:
    are_ndarrays = set(map(type, matrices)) == {np.ndarray}
    frames = [] if are_ndarrays else [wrap_frame("X", X) for X in matrices]
    column_lists = [frame.columns for frame in frames if frame is not None]
    for columns in column_lists[1:]:
        if columns != column_lists[0]:
            raise ValueError(
                "the data frames of all domains must have the same columns in the same order, "
                f"got {column_lists[0]} and {columns}"
            )
    shapes = [tuple(np.shape(X)) for X in matrices]
    if any(len(shape) != 2 or shape[1] != shapes[0][-1] for shape in shapes):
        raise ValueError(f"each X must be 2-D, with the same number of features; got {shapes}")
    if are_ndarrays:
        return np.concatenate(matrices)
    if len(column_lists) == len(frames) and len(set(map(type, matrices))) == 1:
        return _stack_frames(frames)
    return stack_matrices(list(map(_convert_to_matrix, matrices, frames)))


def _convert_to_matrix(X: Any, frame: Any) -> Any:
    if frame is not None and len(frame):
        return read_features(frame)
    check_container(X)
    return X if is_sparse(X) else convert_to_array("X", X)


def _stack_labels(y_source: LabelArray, y_target: LabelArray, unlabeled_count: int) -> LabelArray:
    if y_source.shape[1:] != y_target.shape[1:]:
        raise ValueError(
            "source and target have different outputs: "
            f"y has shapes {y_source.shape} and {y_target.shape}"
        )
    if y_target.dtype.kind == "f" and y_source.dtype.kind in "iubmM":
        # NaN, which also stands for a column's nulls, must not promote the source to float.
        is_missing = np.isnan(y_target)
        if is_missing.all():
            y_target, unlabeled_count = y_source[:0], unlabeled_count + len(y_target)
        elif is_missing.any() and not is_exact_in_float64(y_source):
            labels = restore_integer_dtype(np.where(is_missing, 0, y_target)).astype(object)
            labels[is_missing] = None
            y_target = labels
    y = concatenate_labels(y_source, y_target)
    if unlabeled_count == 0:
        return y
    # The sentinel for numbers is NaN: scikit-learn's scorers reject numbers in an object array,
    # and -1 could be a valid label.
    dtype_kind, shape = y.dtype.kind, (unlabeled_count, *y.shape[1:])
    if dtype_kind == "f" or is_exact_in_float64(y):
        return np.concatenate([y, np.full(shape, np.nan)])
    if dtype_kind in "iub":
        padded = np.concatenate([y, np.zeros(shape, y.dtype)])
        mask = np.concatenate([np.zeros(y.shape, bool), np.ones(shape, bool)])
        return np.ma.MaskedArray(padded, mask)
    sentinels = np.full(shape, "NaT", y.dtype) if dtype_kind in "mM" else np.full(shape, None)
    return np.concatenate([y, sentinels])


def stack_domains(
    source: tuple[Any, Any], target: tuple[Any, Any], unlabeled: Any = None
) -> tuple[Any, NDArray[Any], NDArray[np.int64]]:
    """Stack the domains into the arguments of ``fit(X, y, sample_domain=...)``.

    Parameters
    ----------
    source, target : tuple (X, y)
        Arrays, sparse matrices or data frames.
    unlabeled : array-like, optional
        More target rows, without labels.

    Returns
    -------
    X : array, sparse matrix or data frame
    y : ndarray
        An unlabeled row has NaN among numbers, NaT among dates and None among strings. Booleans,
        and integers that float64 cannot represent, are returned as a masked array.
    sample_domain : ndarray
        1 for source rows and -1 for target rows.

    Examples
    --------
    >>> X, y, domain = stack_domains(([[0], [1]], ["a", "b"]), ([[2]], ["b"]), unlabeled=[[3]])
    >>> y.tolist(), domain.tolist()
    (['a', 'b', 'b', None], [1, 1, -1, -1])
    """
    for name, pair in (("source", source), ("target", target)):
        if not isinstance(pair, (tuple, list)) or len(pair) != 2:
            raise ValueError(f"{name} must be a pair (X, y), got {type(pair).__name__}")
    matrices = [source[0], target[0]] + ([] if unlabeled is None else [unlabeled])
    y_source, y_target = source[1], target[1]
    if set(map(type, [*matrices, y_source, y_target])) != {np.ndarray}:
        matrices = [convert_tensor(materialize_frame(X)) for X in matrices]
        y_source, y_target = materialize_frame(y_source), materialize_frame(y_target)
        check_output_names(get_output_names(y_source), get_output_names(y_target))
    X = _stack_features(matrices)
    y_source = validate_y(y_source, np.shape(matrices[0])[0])
    y_target = validate_y(y_target, np.shape(matrices[1])[0])
    y = _stack_labels(y_source, y_target, X.shape[0] - len(y_source) - len(y_target))
    sample_domain = np.full(len(y), -1)
    sample_domain[: len(y_source)] = 1
    return X, y, sample_domain
