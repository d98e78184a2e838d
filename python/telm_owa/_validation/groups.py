"""The `groups` of a fit: one label of any sortable type for each row."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import convert_to_array
from .labels import LabelArray

type GroupIndices = NDArray[np.int32]


def convert_groups(groups: Any) -> LabelArray:
    """NumPy would convert a list's tuples to a second dimension, and NaN among strings to "nan"."""
    if isinstance(groups, (list, tuple)) and any(isinstance(each, (tuple, str)) for each in groups):
        return np.fromiter(groups, object, len(groups))
    return convert_to_array("groups", groups)


def validate_groups(groups: Any, row_count: int) -> LabelArray:
    labels = convert_groups(groups)
    if labels.shape not in ((row_count,), (row_count, 1)):
        raise ValueError(f"groups has shape {labels.shape}, but X has {row_count} rows")
    return labels.reshape(row_count)


def encode_groups(groups: LabelArray | None) -> GroupIndices | None:
    """Return each source row's group index, or None if there is one group, or one for each row."""
    if groups is None:
        return None
    if groups.dtype.kind in "iu" and not np.count_nonzero(groups != groups[:1]):
        return None  # the usual sample_domain, which needs no sort
    try:
        labels, indices = np.unique(groups, return_inverse=True)
    except TypeError as error:
        raise ValueError(
            f"groups must hold labels of one sortable type, and no missing value: {error}"
        ) from None
    if np.any(labels != labels):
        raise ValueError("groups contains NaN or NaT in a source row")
    return indices.astype(np.int32) if 1 < len(labels) < len(groups) else None
