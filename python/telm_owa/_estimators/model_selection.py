"""Cross-validation on stacked source and target rows."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import _safe_indexing, check_random_state

from .._validation.arrays import IndexArray, convert_tensor, convert_to_array, is_sparse
from .._validation.dataframes import materialize_frame
from .._validation.domains import split_domains
from .._validation.labels import (
    LabelArray,
    encode_labels,
    find_missing_entries,
    restore_integer_dtype,
    validate_y,
)
from .._validation.parameters import validate_positive_int


class TargetKFold(BaseCrossValidator):  # type: ignore[misc]
    """K-fold cross-validation that tests on labeled target rows only.

    Source rows and unlabeled target rows are in every training set. Folds are stratified for
    classes, and identical rows share a fold, so that no test row is in the training set. With
    metadata routing off, pass ``groups=sample_domain``.

    Parameters
    ----------
    n_splits : int, default=5
    shuffle : bool, default=False
        Whether to shuffle the rows of each class before assigning them to folds.
    random_state : int or RandomState, optional

    See Also
    --------
    stack_domains : Makes the rows and their domains.

    References
    ----------
    Stone, "Cross-Validatory Choice and Assessment of Statistical Predictions", Journal of the
    Royal Statistical Society B, 1974.

    Examples
    --------
    >>> import numpy as np
    >>> from telm_owa import TargetKFold
    >>> X = np.random.default_rng(0).normal(size=(8, 5))
    >>> y, domain = np.arange(8) % 2, np.repeat([1, -1], 4)
    >>> [test.tolist() for _, test in TargetKFold(2).split(X, y, groups=domain)]
    [[4, 5], [6, 7]]
    """

    __metadata_request__split: ClassVar = {"sample_domain": True, "groups": True}

    def __init__(self, n_splits: int = 5, *, shuffle: bool = False, random_state: Any = None):
        if validate_positive_int("n_splits", n_splits, "an integer >= 2") < 2:
            raise ValueError(f"n_splits must be an integer >= 2, got {n_splits!r}")
        self.n_splits = n_splits
        self.shuffle = shuffle
        self.random_state = random_state

    def get_n_splits(
        self, X: Any = None, y: Any = None, groups: Any = None, sample_domain: Any = None
    ) -> int:
        """Return the number of folds. The arguments are ignored."""
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None, sample_domain: Any = None
    ) -> Iterator[tuple[IndexArray, IndexArray]]:
        """Yield the training and test indices of each fold.

        Parameters
        ----------
        X, y : array-like
            The stacked rows and their labels.
        groups, sample_domain : array-like
            Either one gives the domains: >= 0 for source rows and < 0 for target rows.

        Yields
        ------
        train, test : ndarray
        """
        if sample_domain is None and groups is None:
            raise ValueError(
                "groups and sample_domain are both None: pass groups=sample_domain, or enable "
                "metadata routing and pass sample_domain"
            )
        X = convert_tensor(materialize_frame(X))
        row_count = np.shape(X)[0]
        y = np.zeros(row_count) if y is None else validate_y(y, row_count)
        y = y.ravel() if y.size == row_count else y
        domain_ids = groups if sample_domain is None else sample_domain
        is_classification = _infer_is_classification(y)
        indices = split_domains(domain_ids, y, is_classification).labeled_target
        if self.shuffle:
            indices = check_random_state(self.random_state).permutation(indices)
        if is_classification and len(indices):
            indices = indices[np.argsort(encode_labels(y[indices])[1], kind="stable")]
        row_ids = _assign_unique_row_ids(X, indices)
        if (unique_count := len(set(row_ids))) < self.n_splits:
            raise ValueError(
                f"n_splits={self.n_splits} exceeds the {unique_count} labeled target rows "
                "that are distinct"
            )
        for fold in range(self.n_splits):
            test_indices = np.sort(indices[row_ids % self.n_splits == fold])
            yield np.delete(np.arange(row_count), test_indices), test_indices


def _infer_is_classification(y: LabelArray) -> bool:
    """A splitter has no estimator to ask. Mostly distinct integers count as regression."""
    if y.ndim > 1:
        return False
    labels = restore_integer_dtype(y[~find_missing_entries(y)])
    if labels.dtype.kind in "iu":
        return len(np.unique(labels)) <= max(len(labels) // 2, 2)
    return bool(labels.dtype.kind != "f")


def _assign_unique_row_ids(X: Any, indices: IndexArray) -> IndexArray:
    """Number the rows X[indices] in order of first occurrence. Identical rows share an id."""
    selected = _safe_indexing(X.tocsr() if is_sparse(X) else X, indices)
    if is_sparse(selected):
        selected = selected.tolil()
        keys = [repr(row) for row in zip(selected.rows, selected.data, strict=True)]
    else:
        keys = [repr(row) for row in convert_to_array("X", selected).tolist()]
    if len(set(keys)) == 1:  # scikit-learn allows a constant placeholder for X
        return np.arange(len(indices))
    id_by_key: dict[str, int] = {}
    return np.array([id_by_key.setdefault(key, len(id_by_key)) for key in keys], np.intp)
