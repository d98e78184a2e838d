"""Validation of feature matrices, which reach the core without a copy where possible."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import core
from .arrays import IndexArray, check_finite, convert_tensor, is_numeric_ndarray, is_sparse
from .dataframes import get_string_names, materialize_frame, read_features, wrap_frame
from .record import Record

_MAX_SPARSE_COLUMNS = 2**31 - 1


class FeatureInfo(Record):
    """`n_features_in_` and `feature_names_in_`."""

    count: int
    names: NDArray[Any] | None = None


class FeatureMatrix(Record):
    """A NumPy array or a canonical CSR matrix, restricted to `row_indices` unless that is None."""

    matrix: Any
    row_indices: IndexArray | None = None

    def __len__(self) -> int:
        return int(self.matrix.shape[0]) if self.row_indices is None else len(self.row_indices)

    @property
    def n_features(self) -> int:
        return int(self.matrix.shape[1])

    def to_native(self) -> "FeatureMatrix":
        if self.row_indices is None or isinstance(self.matrix, np.ndarray):
            return self
        # The core validates every sparse index on every call, so it gets only the selected rows.
        return FeatureMatrix(self.materialize_rows())

    def select_rows(self, indices: IndexArray) -> "FeatureMatrix":
        return FeatureMatrix(
            self.matrix, indices if self.row_indices is None else self.row_indices[indices]
        )

    def materialize_rows(self) -> Any:
        """Return a matrix of only the selected rows. It may alias the caller's matrix."""
        return self.matrix if self.row_indices is None else self.matrix[self.row_indices]


def stack_matrices(matrices: list[Any]) -> Any:
    """Concatenate rows into a new matrix, which is sparse if any input is."""
    if all(isinstance(matrix, np.ndarray) for matrix in matrices):
        return np.concatenate(matrices)
    from scipy import sparse

    matrices = [wrap_matrix(matrix).matrix for matrix in matrices]
    return sparse.vstack([sparse.csr_array(matrix, dtype=np.float64) for matrix in matrices], "csr")


def check_sparse_indices(X: Any) -> None:
    """SciPy's format conversions do not validate indices, and would write out of bounds."""
    from scipy import sparse

    try:
        if X.format == "coo":
            sparse.coo_array((X.data, (X.row, X.col)), shape=X.shape)
        elif X.format in ("csr", "csc", "bsr"):
            if len(X.indptr) == 0 or (np.diff(X.indptr) < 0).any():
                raise ValueError("indptr must be non-empty and non-decreasing")
            type(X)((X.data, X.indices, X.indptr), shape=X.shape).check_format(full_check=True)
    except ValueError as error:
        raise ValueError(f"X is a malformed sparse matrix: {error}") from error


def check_container(X: Any) -> None:
    """Reject masked entries and malformed sparse indices, before a conversion hides them."""
    if np.ma.is_masked(X):
        raise ValueError("X has masked entries; impute them or drop their rows")
    if is_sparse(X) and X.ndim == 2:
        check_sparse_indices(X)


def wrap_matrix(matrix: Any) -> FeatureMatrix:
    """Convert a 2-D numeric array or a sparse matrix to a layout that the core reads."""
    if not is_sparse(matrix):
        return FeatureMatrix(matrix if matrix.itemsize <= 8 else matrix.astype(np.float64))
    from scipy import sparse

    if matrix.shape[1] > _MAX_SPARSE_COLUMNS:
        raise ValueError(f"X has {matrix.shape[1]} columns; the limit is {_MAX_SPARSE_COLUMNS}")
    if matrix.dtype == bool:  # duplicates combine by logical or, as in `toarray`
        matrix = sparse.csr_array(matrix, copy=True)
        matrix.sum_duplicates()
    matrix = sparse.csr_array(matrix, dtype=np.float64)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return FeatureMatrix(matrix)


def validate_features(
    X: Any, feature_info: FeatureInfo | None, estimator_name: str
) -> tuple[FeatureMatrix, FeatureInfo]:
    """Validate X, against `feature_info` if given.

    Unnamed features are not scanned for NaN here: the core detects it when it reads them.
    """
    if is_numeric_ndarray(X):
        if feature_info is None:
            return FeatureMatrix(X), FeatureInfo(X.shape[1])
        if feature_info.names is None and X.shape[1] == feature_info.count:
            return FeatureMatrix(X), feature_info
    if (frame := wrap_frame("X", X)) is not None:
        return _validate_frame(frame, feature_info, estimator_name)
    X = convert_tensor(X)
    check_container(X)
    if (is_numeric_ndarray(X) or _is_numeric_sparse(X)) and (
        feature_info is None or _has_features(feature_info, X.shape[1], None)
    ):
        return wrap_matrix(X), feature_info or FeatureInfo(X.shape[1])
    X, feature_info = _validate_with_sklearn(
        X, feature_info, estimator_name, accept_sparse=True, ensure_all_finite=False
    )
    if X.dtype.kind == "O":
        X = X.astype(np.float64)
    if X.dtype.kind not in "fiub":
        raise ValueError(f"X must hold real numbers, got dtype {X.dtype}")
    return wrap_matrix(X), feature_info


def is_absent_or_empty(X: Any) -> bool:
    """Whether X is None or has no rows. A Dask frame must be materialized first."""
    if isinstance(X, (list, tuple)):  # a pipeline's rows may be ragged
        return len(X) == 0
    return X is None or tuple(np.shape(X)[:1]) == (0,)


def validate_unlabeled_features(
    X: Any, feature_info: FeatureInfo, estimator_name: str, n_threads: int
) -> FeatureMatrix | None:
    """Validate `X_unlabeled`. Return None if it is None or has no rows."""
    try:
        if is_absent_or_empty(X := materialize_frame(X)):
            return None
        features = validate_features(X, feature_info, estimator_name)[0]
        core.check_finite(features.to_native(), n_threads)
    except ValueError as error:
        raise ValueError(f"In X_unlabeled: {error}") from None
    return features


def _validate_frame(
    frame: Any, feature_info: FeatureInfo | None, estimator_name: str
) -> tuple[FeatureMatrix, FeatureInfo]:
    """Check the column names first: a wrong column explains any error in its content."""
    names = get_string_names(frame)
    if feature_info is None and names:
        feature_info = FeatureInfo(len(names), np.array(names, object))
    elif not (feature_info and names and _has_features(feature_info, len(names), names)):
        feature_info = _validate_with_sklearn(
            frame.to_native(), feature_info, estimator_name, skip_check_array=True
        )[1]
    features = wrap_matrix(read_features(frame))
    if names:  # the core's error gives only the column's index
        try:
            core.check_finite(features.to_native(), 1)
        except ValueError:
            for name, column in zip(names, features.matrix.T, strict=True):
                check_finite("X", column, f" in column {name!r}")
            raise
    return features, feature_info


def _is_numeric_sparse(X: Any) -> bool:
    return is_sparse(X) and X.ndim == 2 and min(X.shape) > 0 and X.dtype.kind in "fiub"


def _has_features(feature_info: FeatureInfo, count: int, names: list[Any] | None) -> bool:
    expected_names = None if feature_info.names is None else feature_info.names.tolist()
    return (feature_info.count, expected_names) == (count, names)


@cache
def _get_validator_class(estimator_name: str) -> type:
    """`validate_data` stores feature names on an estimator, whose class name its errors quote."""
    from sklearn.base import BaseEstimator

    return type(estimator_name, (BaseEstimator,), {})


def _validate_with_sklearn(
    X: Any, feature_info: FeatureInfo | None, estimator_name: str, **options: Any
) -> tuple[Any, FeatureInfo]:
    """Call `validate_data` with `options`, for scikit-learn's own errors and warnings."""
    from sklearn.utils.validation import validate_data

    validator = _get_validator_class(estimator_name)()
    if feature_info:
        validator.n_features_in_ = feature_info.count
        if feature_info.names is not None:
            validator.feature_names_in_ = feature_info.names
    X = validate_data(validator, X, reset=feature_info is None, **options)
    return X, feature_info or FeatureInfo(X.shape[1], getattr(validator, "feature_names_in_", None))
