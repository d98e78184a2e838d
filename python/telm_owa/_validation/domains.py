"""Partitioning of stacked rows into source, labeled target and unlabeled target rows."""

from typing import Any, NamedTuple

import numpy as np

from .arrays import BoolArray, IndexArray, convert_to_array
from .dataset import ValidatedDataset
from .groups import validate_groups
from .labels import LabelArray, find_missing_entries, find_unlabeled_rows, restore_integer_dtype

_SIGN_CONVENTION = "use ids >= 0 for source rows and ids < 0 for target rows"
_MIN_MASKED_BOOLEAN_COUNT = 8  # fewer boolean labels can all be True by coincidence


class DomainIndices(NamedTuple):
    source: IndexArray
    labeled_target: IndexArray
    unlabeled_target: IndexArray


def check_domain_id_range(min_id: float, max_id: float) -> None:
    if min_id >= 0 and max_id != min_id:
        raise ValueError(
            f"sample_domain has several ids, from {min_id} to {max_id}, and none is negative; "
            f"{_SIGN_CONVENTION}"
        )
    if max_id < 0:
        raise ValueError(
            f"sample_domain has no source rows: its largest id is {max_id}; {_SIGN_CONVENTION}"
        )


def validate_sample_domain(sample_domain: Any, row_count: int) -> LabelArray:
    ids = convert_to_array("sample_domain", sample_domain)
    if ids.dtype.kind not in "iuf" or (ids.dtype.kind == "f" and not np.isfinite(ids).all()):
        raise ValueError(
            f"sample_domain must hold finite numbers, got dtype {ids.dtype}; {_SIGN_CONVENTION}"
        )
    if ids.shape != (row_count,):
        raise ValueError(f"sample_domain has shape {ids.shape}, but X has {row_count} rows")
    return ids


def attach_groups(dataset: ValidatedDataset, groups: Any, sample_domain: Any) -> ValidatedDataset:
    """Without `groups`, the ids in `sample_domain` serve as the groups."""
    if groups is not None:
        return dataset._replace(groups=validate_groups(groups, len(dataset.y)))
    if sample_domain is not None:
        return dataset._replace(groups=validate_sample_domain(sample_domain, len(dataset.y)))
    return dataset


def _find_minus_ones(y: LabelArray, is_missing: BoolArray) -> BoolArray:
    if y.dtype.kind == "O":
        y = np.where(is_missing, 0, y)
    is_minus_one: BoolArray = y == -1 if y.dtype.kind in "ifO" else np.zeros(y.shape, dtype=bool)
    return is_minus_one


def find_unlabeled_target_rows(
    y_source: LabelArray, y_target: LabelArray, is_classification: bool
) -> BoolArray:
    """Find the target rows of `fit` that are unlabeled.

    None and NaN always denote one. -1 does if every target label is -1, as after skada's masking,
    or in classification if the source has no class -1.
    """
    if len(y_target) == 0 or (y_target.dtype.kind in "iu" and not np.count_nonzero(y_target < 0)):
        return np.zeros(len(y_target), bool)
    if y_target.dtype == bool and len(y_target) >= _MIN_MASKED_BOOLEAN_COUNT and y_target.all():
        raise ValueError(
            "y is True in every target row, as happens when skada masks a boolean y by writing -1 "
            "into it. Pass y as integers; if the labels really are all True, use adapt"
        )
    is_missing = find_missing_entries(y_target)
    is_minus_one = _find_minus_ones(y_target, is_missing)
    if is_minus_one.all() or (
        is_classification and not _find_minus_ones(y_source, find_missing_entries(y_source)).any()
    ):
        return find_unlabeled_rows(y_target, is_missing | is_minus_one)
    return find_unlabeled_rows(y_target, is_missing)


def split_domains(sample_domain: Any, y: LabelArray, is_classification: bool) -> DomainIndices:
    ids = validate_sample_domain(sample_domain, len(y))
    is_target = ids < 0
    (source,), (target,) = (~is_target).nonzero(), is_target.nonzero()
    if len(source) == 0 or len(target) == 0:
        check_domain_id_range(ids.min(), ids.max())
    is_unlabeled = find_unlabeled_target_rows(y[source], y[target], is_classification)
    if not np.count_nonzero(is_unlabeled):
        return DomainIndices(source, target, target[:0])
    return DomainIndices(source, target[~is_unlabeled], target[is_unlabeled])


def split_dataset(
    dataset: ValidatedDataset, sample_domain: Any, is_classification: bool
) -> tuple[ValidatedDataset, DomainIndices]:
    """Split the domains, and restore the dtype of integer classes that NaN promoted to float."""
    y = dataset.y
    domains = split_domains(sample_domain, y, is_classification)
    if is_classification and y.dtype.kind == "f" and np.isnan(y[domains.unlabeled_target]).any():
        y = y.copy()
        y[domains.unlabeled_target] = 0
        dataset = dataset._replace(y=restore_integer_dtype(y))
    return dataset, domains
