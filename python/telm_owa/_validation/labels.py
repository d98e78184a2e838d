"""Validation and encoding of y: class labels and regression outputs."""

import unicodedata
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import core
from .arrays import BoolArray, FloatArray, check_finite, convert_to_array, is_sparse
from .dataframes import MAX_EXACT_INTEGER, get_string_names, wrap_frame

type LabelArray = NDArray[Any]
type ClassIndices = NDArray[np.int32]


def _is_missing(value: object) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def collect_unique(values: Iterable[Any]) -> set[Any]:
    try:
        return set(values)
    except TypeError as error:
        raise ValueError(f"Unknown label type: y must hold single values ({error})") from None


def validate_y(y: Any, row_count: int) -> LabelArray:
    """Return y as a 1-D or 2-D array of length `row_count`. Missing labels are preserved."""
    if type(y) is not np.ndarray or y.dtype.isbuiltin == 2:  # 2: an extension dtype, like bfloat16
        if y is None:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        if np.ma.is_masked(y):
            y = y.tolist()  # each masked entry becomes None
        original = y
        y = y.toarray() if is_sparse(y) else convert_to_array("y", y)
        if y.dtype.kind == "U" and isinstance(original, (list, tuple)):
            objects = np.asarray(original, dtype=object)  # NumPy casts NaN among strings to "nan"
            y = y if all(isinstance(label, str) for label in objects.flat) else objects
    if y.dtype.kind == "T" and hasattr(y.dtype, "na_object"):  # na_object cannot be sorted
        y = y.astype(object)
    if y.dtype.kind == "c":
        raise ValueError(f"Complex data not supported in y, got dtype {y.dtype}")
    if y.ndim not in (1, 2) or y.size == 0:
        raise ValueError(f"y must be 1-D or 2-D and not empty, got shape {y.shape}")
    if len(y) != row_count:
        raise ValueError(f"X and y have inconsistent numbers of samples: {row_count} and {len(y)}")
    labels: LabelArray = y
    return labels


def get_output_names(y: Any) -> NDArray[Any] | None:
    """Return the column names of a y with several outputs. A single output cannot be misplaced."""
    if type(y) is np.ndarray or (frame := wrap_frame("y", y)) is None:
        return None
    names = get_string_names(frame)
    return np.array(names, object) if names and len(names) > 1 else None


def check_output_names(expected: NDArray[Any] | None, actual: NDArray[Any] | None) -> None:
    if expected is not None and actual is not None and expected.tolist() != actual.tolist():
        raise ValueError(
            f"y must have the source's columns {expected.tolist()} in the same order, "
            f"got {actual.tolist()}"
        )


def validate_regression_y(y: LabelArray) -> FloatArray:
    """Return y as a finite, C-contiguous float64 array of shape (rows, outputs)."""
    if y.dtype.kind in "mM":  # NaT would convert to -2**63
        raise ValueError(f"y must hold numbers, got dtype {y.dtype}")
    try:
        values = np.require(y.reshape(len(y), -1), np.float64, ["C", "A"])
    except (TypeError, ValueError) as error:
        raise ValueError(f"y must hold numbers: {error}") from None
    check_finite("y", values)
    return values


def find_missing_entries(y: LabelArray) -> BoolArray:
    if y.dtype.kind == "O":
        sentinels = {value for value in collect_unique(y.flat) if _is_missing(value)}
        return np.array([value in sentinels for value in y.flat], dtype=bool).reshape(y.shape)
    if y.dtype.kind in "fmM":
        is_missing: BoolArray = y != y
        return is_missing
    return np.zeros(y.shape, dtype=bool)


def find_unlabeled_rows(y: LabelArray, is_missing: BoolArray | None = None) -> BoolArray:
    """Reduce the entry mask `is_missing`, by default of None and NaN, to the rows that lack all."""
    if is_missing is None:
        if y.dtype.kind in "iub":
            return np.zeros(len(y), bool)
        is_missing = find_missing_entries(y)
    is_unlabeled: BoolArray = np.asarray(is_missing.reshape(len(y), -1).all(axis=1))
    return is_unlabeled


def ensure_1d(y: LabelArray) -> LabelArray:
    if y.ndim == 1:
        return y
    from sklearn.utils.validation import column_or_1d

    column: LabelArray = column_or_1d(y, warn=True)
    return column


def restore_integer_dtype(labels: LabelArray) -> LabelArray:
    """Undo the promotion to float that NaN sentinels cause among integer labels."""
    is_exact = labels.dtype.kind == "f" and bool(np.all(np.abs(labels) <= MAX_EXACT_INTEGER))
    return labels.astype(np.int64) if is_exact and np.all(labels == np.floor(labels)) else labels


def encode_labels(y: LabelArray) -> tuple[LabelArray, ClassIndices]:
    """Return the sorted classes, and each label's index among them."""
    if y.dtype.kind == "O":
        return _encode_object_labels(y)
    if y.dtype == np.int64 and (encoded := core.encode_integers(y)):
        return encoded
    classes = np.unique(y)
    if y.dtype.kind == "f":
        check_finite("y", classes)
        if (is_fractional := classes != np.floor(classes)).any():
            raise ValueError(
                "Unknown label type: y is continuous, with values such as "
                f"{classes[is_fractional][0]}; a classifier requires discrete classes"
            )
    elif y.dtype.kind in "mM" and find_missing_entries(classes).any():
        raise ValueError("Input y contains NaT.")
    return classes, classes.searchsorted(y).astype(np.int32)


def _encode_object_labels(y: LabelArray) -> tuple[LabelArray, ClassIndices]:
    labels = y.tolist()
    unique_labels = collect_unique(labels)
    if any(map(_is_missing, unique_labels)):
        raise ValueError("Input y contains NaN or None in a row that requires a label.")
    if all(isinstance(label, (int, float, np.number, np.bool_)) for label in unique_labels):
        numeric_labels = np.array(labels)
        if numeric_labels.dtype.kind != "O":
            return encode_labels(numeric_labels)
    try:
        classes = sorted(unique_labels)
    except TypeError:
        type_names = sorted({type(label).__name__ for label in unique_labels})
        raise ValueError(f"Unknown label type: y mixes {' and '.join(type_names)}") from None
    index_by_label = {label: index for index, label in enumerate(classes)}
    indices = np.fromiter(map(index_by_label.__getitem__, labels), np.int32, len(labels))
    return np.fromiter(classes, object, len(classes)), indices


def find_class_indices(labels: LabelArray, classes: LabelArray) -> ClassIndices:
    """Return each label's index in `classes`, or -1 if it is absent."""
    if labels.dtype.kind == classes.dtype.kind in "mM":  # tolist() depends on the time unit
        labels, classes = np.split(np.concatenate([labels, classes]), [len(labels)])
    index_by_label = {label: index for index, label in enumerate(classes.tolist())}
    return np.array([index_by_label.get(label, -1) for label in labels.tolist()], dtype=np.int32)


def concatenate_labels(first: LabelArray, second: LabelArray) -> LabelArray:
    """Concatenate without NumPy's promotion of numbers to strings, or of integers to floats."""
    dtype_kinds = first.dtype.kind + second.dtype.kind
    if dtype_kinds in ("ui", "iu") and np.result_type(first, second).kind == "f":
        is_signed = min(first.min(), second.min()) < 0
        if not is_signed or max(int(first.max()), int(second.max())) < 2**63:
            dtype = np.int64 if is_signed else np.uint64
            return np.concatenate([first.astype(dtype), second.astype(dtype)])
        first = first.astype(object)
    elif (dtype_kinds[0] in "UST") != (dtype_kinds[1] in "UST"):
        first, second = first.astype(object), second.astype(object)
    return np.concatenate([first, second])


def _get_type_categories(labels: LabelArray) -> set[str]:
    """Labels of different categories are not comparable, and so cannot be sorted."""
    if labels.dtype.kind in "mM":
        return {"times"}
    return {
        "strings" if isinstance(label, str) else "bytes" if isinstance(label, bytes) else "numbers"
        for label in labels.tolist()
    }


def normalize_label(label: Any) -> Any:
    """Decode bytes, apply NFKC, fold case and remove whitespace. Other types pass through."""
    text = label.decode(errors="replace") if isinstance(label, bytes) else label
    if not isinstance(text, str):
        return text
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def check_new_classes(source_classes: LabelArray, new_classes: LabelArray) -> None:
    """Raise ValueError if a new class is blank, or equals a source class once normalized."""
    class_by_key = {normalize_label(label): label for label in source_classes.tolist()}
    if len(class_by_key) < len(source_classes):  # the source itself distinguishes "a" from "A"
        class_by_key = {}
    for label in source_classes.tolist():
        if isinstance(label, (int, float)):
            keys = map(normalize_label, (str(label), f"{label:.1f}"))
            class_by_key |= dict.fromkeys(keys, label)
    for label in new_classes.tolist():
        if (normalized := normalize_label(label)) == "":
            raise ValueError(
                f"y has the blank label {label!r}, and the source has the classes "
                f"{source_classes}; use None or NaN for an unlabeled row"
            )
        for key in {normalized, normalize_label(str(label))} & class_by_key.keys():
            raise ValueError(
                f"y mixes two spellings of one class: the target has {label!r}, the source "
                f"{class_by_key[key]!r}"
            )


def append_classes(source_classes: LabelArray, new_classes: LabelArray) -> LabelArray:
    """Append the target domain's new classes. Integer classes stay integers if that is lossless."""
    check_new_classes(source_classes, new_classes)
    categories = _get_type_categories(source_classes) | _get_type_categories(new_classes)
    if len(categories) > 1:
        raise ValueError(
            f"y mixes {' and '.join(sorted(categories))}: the target has {new_classes}, "
            f"the source {source_classes}"
        )
    if source_classes.dtype.kind in "iu":
        new_classes = restore_integer_dtype(new_classes)
    return concatenate_labels(source_classes, new_classes)
