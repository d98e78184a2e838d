"""Encoding of y for the core, with `class_weight` folded into the sample weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._model.outputs import ClassificationOutputs, MultilabelOutputs, Outputs, RegressionOutputs
from .._validation.dataset import EncodedDataset, ValidatedDataset
from .._validation.labels import (
    ClassIndices,
    append_classes,
    check_output_names,
    encode_labels,
    ensure_1d,
    find_class_indices,
    validate_regression_y,
)
from .._validation.sentinels import (
    check_class_sentinels,
    compute_code_frequencies,
    merge_code_frequencies,
)
from .._validation.weights import compute_class_weights


def fit_outputs(
    outputs_class: type[Outputs], dataset: ValidatedDataset, class_weight: Any
) -> tuple[Outputs, EncodedDataset]:
    """Infer the classes or the number of outputs from y, and encode `dataset`."""
    if outputs_class is ClassificationOutputs:
        return fit_classes(dataset, class_weight)
    y, names = dataset.y, dataset.output_names
    if outputs_class is RegressionOutputs:
        values = validate_regression_y(y)
        n_outputs = values.shape[1]
        return (
            RegressionOutputs(n_outputs, y.ndim == 1, names, compute_code_frequencies(values)),
            EncodedDataset(dataset.features, values, n_outputs, dataset.sample_weight),
        )
    dtype = y.dtype.name if y.dtype.kind in "fiub" else "int64"
    outputs = MultilabelOutputs(np.arange(y.shape[1]), dtype, names)
    return outputs, encode_dataset(outputs, dataset, class_weight)


def update_outputs(outputs: Outputs, chunk: EncodedDataset) -> Outputs:
    """Record the sentinel codes in a further chunk of source rows."""
    if not isinstance(outputs, RegressionOutputs) or outputs.code_frequencies is None:
        return outputs
    assert chunk.y is not None
    if len(frequencies := compute_code_frequencies(chunk.y)) == 0:
        return outputs
    merged = merge_code_frequencies([outputs.code_frequencies, frequencies])
    return replace(outputs, code_frequencies=merged)


def fit_classes(
    dataset: ValidatedDataset, class_weight: Any
) -> tuple[ClassificationOutputs, EncodedDataset]:
    classes, class_indices = encode_labels(ensure_1d(dataset.y))
    outputs = ClassificationOutputs(classes)
    return outputs, _apply_class_weight(outputs, dataset, class_indices, class_weight)


def encode_dataset(
    outputs: Outputs, dataset: ValidatedDataset, class_weight: Any
) -> EncodedDataset:
    """Encode `dataset` for existing `outputs`. An unknown class is an error."""
    if isinstance(outputs, ClassificationOutputs):
        labels, label_indices = encode_labels(ensure_1d(dataset.y))
        class_indices = find_class_indices(labels, outputs.classes)
        if np.count_nonzero(class_indices < 0):
            raise ValueError(f"y has labels {labels[class_indices < 0]} that are not in classes")
        return _apply_class_weight(outputs, dataset, class_indices[label_indices], class_weight)
    check_output_names(outputs.names, dataset.output_names)
    if isinstance(outputs, RegressionOutputs):
        y = validate_regression_y(dataset.y)
        if y.shape[1] != outputs.count:
            raise ValueError(f"y has {y.shape[1]} outputs, but the model has {outputs.count}")
    else:
        if class_weight is not None:
            raise ValueError(
                f"class_weight must be None for multi-label y, got {class_weight!r}; "
                "use sample_weight"
            )
        indicators = validate_regression_y(dataset.y)
        if indicators.shape[1] != outputs.count or not np.isin(indicators, (0, 1)).all():
            raise ValueError(f"multi-label y must hold only 0 and 1, in {outputs.count} columns")
        y = 2 * indicators - 1
    return EncodedDataset(dataset.features, y, outputs.count, dataset.sample_weight)


def encode_target_domain(
    outputs: Outputs, dataset: ValidatedDataset, class_weight: Any
) -> tuple[Outputs, EncodedDataset]:
    """Encode labeled target rows. New classes are appended, unsorted, to those of `outputs`."""
    if not isinstance(outputs, ClassificationOutputs):
        return outputs, encode_dataset(outputs, dataset, class_weight)
    source_classes = outputs.classes
    if dataset.y.dtype.kind == "O":  # -100 among strings would fail in the encoding
        check_class_sentinels(source_classes, dataset.y)
    labels, label_indices = encode_labels(ensure_1d(dataset.y))
    if labels.dtype == source_classes.dtype and labels.tolist() == source_classes.tolist():
        return outputs, _apply_class_weight(outputs, dataset, label_indices, class_weight)
    class_indices = find_class_indices(labels, source_classes)
    if (new_classes := labels[class_indices < 0]).size:
        check_class_sentinels(source_classes, labels)
        outputs = ClassificationOutputs(append_classes(source_classes, new_classes))
        class_indices[class_indices < 0] = np.arange(len(source_classes), outputs.count)
    y = class_indices[label_indices]
    return outputs, _apply_class_weight(outputs, dataset, y, class_weight)


def _apply_class_weight(
    outputs: ClassificationOutputs, dataset: ValidatedDataset, y: ClassIndices, class_weight: Any
) -> EncodedDataset:
    sample_weight = dataset.sample_weight
    if class_weight is not None:
        class_totals = np.bincount(y, sample_weight, outputs.count).astype(np.float64)
        multipliers = compute_class_weights(class_weight, outputs.classes, class_totals)[y]
        sample_weight = multipliers if sample_weight is None else sample_weight * multipliers
    return EncodedDataset(dataset.features, y, outputs.count, sample_weight)
