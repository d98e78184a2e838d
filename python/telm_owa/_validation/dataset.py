"""X, y and sample_weight together: validated, and encoded for the core."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._native import core
from .arrays import BoolArray, FloatArray, IndexArray
from .dataframes import materialize_frame
from .features import FeatureInfo, FeatureMatrix, stack_matrices, validate_features
from .groups import GroupIndices
from .labels import LabelArray, find_unlabeled_rows, get_output_names, validate_y
from .record import Record
from .weights import validate_sample_weight


class ValidatedDataset(NamedTuple):
    """The arguments of a fit, with y not yet encoded."""

    features: FeatureMatrix
    y: LabelArray
    sample_weight: FloatArray | None
    output_names: NDArray[Any] | None = None
    groups: LabelArray | None = None

    def select_rows(self, indices: IndexArray) -> "ValidatedDataset":
        sample_weight = None if self.sample_weight is None else self.sample_weight[indices]
        groups = None if self.groups is None else self.groups[indices]
        features = self.features.select_rows(indices)
        return ValidatedDataset(features, self.y[indices], sample_weight, self.output_names, groups)

    def select_unlabeled_features(self, indices: IndexArray, n_threads: int) -> FeatureMatrix:
        """Drop rows of zero weight. All rows are checked here, since a method may subsample."""
        if len(indices):
            core.check_finite(self.features.select_rows(indices).to_native(), n_threads)
        if self.sample_weight is not None:
            indices = indices[self.sample_weight[indices] > 0]
        return self.features.select_rows(indices)


def _build_dataset(features: FeatureMatrix, y: Any, sample_weight: Any) -> ValidatedDataset:
    row_count, output_names = len(features), None
    if type(y) is not np.ndarray:
        output_names = get_output_names(y := materialize_frame(y))
    y, sample_weight = validate_y(y, row_count), validate_sample_weight(sample_weight, row_count)
    return ValidatedDataset(features, y, sample_weight, output_names)


def validate_dataset(
    X: Any, y: Any, sample_weight: Any, feature_info: FeatureInfo | None, estimator_name: str
) -> tuple[ValidatedDataset, FeatureInfo]:
    features, feature_info = validate_features(X, feature_info, estimator_name)
    return _build_dataset(features, y, sample_weight), feature_info


def validate_target_domain(
    X: Any, y: Any, sample_weight: Any, feature_info: FeatureInfo, estimator_name: str
) -> tuple[ValidatedDataset, BoolArray]:
    """Return the target domain's dataset and the mask of labeled rows. y=None labels no row."""
    features = validate_features(X, feature_info, estimator_name)[0]
    y = np.full(len(features), np.nan) if y is None else y
    dataset = _build_dataset(features, y, sample_weight)
    return dataset, ~find_unlabeled_rows(dataset.y)


class EncodedDataset(Record):
    """A dataset whose y is 1-D class indices, a 2-D float matrix, or None."""

    features: FeatureMatrix
    y: NDArray[Any] | None
    n_outputs: int
    sample_weight: FloatArray | None = None
    class_totals: FloatArray | None = None  # for a subsample: those of the full dataset
    groups: GroupIndices | None = None  # a stream has none, so they are never saved

    def __len__(self) -> int:
        return len(self.features)

    def to_native(self) -> "core.Dataset":
        features = self.features.to_native()
        return self if features is self.features else replace(self, features=features)

    def select_rows(self, indices: IndexArray) -> "EncodedDataset":
        return EncodedDataset(
            self.features.select_rows(indices),
            None if self.y is None else self.y[indices],
            self.n_outputs,
            None if self.sample_weight is None else self.sample_weight[indices],
            groups=None if self.groups is None else self.groups[indices],
        )

    def compute_class_totals(self) -> FloatArray:
        """Return each class's total sample weight. A 2-D y counts as one class."""
        if self.class_totals is not None:
            return self.class_totals
        if self.y is not None and self.y.ndim == 1:
            return np.bincount(self.y, self.sample_weight, self.n_outputs).astype(np.float64)
        with np.errstate(over="ignore"):  # the core raises ValueError for an infinite total
            total = len(self) if self.sample_weight is None else self.sample_weight.sum()
        return np.array([total], np.float64)

    def subsample_rows(self, max_rows: int, max_rare_class_rows: int = 0) -> "EncodedDataset":
        """Select up to `max_rows` stratified rows, and up to `max_rare_class_rows` a rare class."""
        if len(self) <= max_rows:
            return self
        indices = core.sample_stratified_indices(len(self), max_rows)
        if max_rare_class_rows:
            indices = np.union1d(
                indices, core.find_rare_class_rows(self.to_native(), max_rare_class_rows)
            )
        return self.select_rows(indices)

    def drop_zero_weight_rows(self, n_threads: int, domain_name: str = "") -> "EncodedDataset":
        """Dropped rows must still be finite. With a `domain_name`, an empty result is an error."""
        if self.sample_weight is None or self.sample_weight.all():
            return self
        core.check_finite(self.features.to_native(), n_threads)
        (indices,) = self.sample_weight.nonzero()
        if len(indices) == 0 and domain_name:
            raise ValueError(f"every {domain_name} row has a sample_weight or class_weight of zero")
        return self.select_rows(indices)


def concatenate_datasets(datasets: Sequence[EncodedDataset]) -> EncodedDataset:
    """Return a copy that aliases none of the input arrays."""
    matrix = stack_matrices([dataset.features.materialize_rows() for dataset in datasets])
    sample_weights = [
        np.ones(len(dataset)) if dataset.sample_weight is None else dataset.sample_weight
        for dataset in datasets
    ]
    return EncodedDataset(
        FeatureMatrix(matrix),
        np.concatenate([dataset.y for dataset in datasets if dataset.y is not None]),
        datasets[0].n_outputs,
        np.concatenate(sample_weights),
    )
