"""Detection of target labels that stand for "no label", such as -100 or "nan".

A label is a sentinel if it is a conventional code, the source does not have it, and it does not
fit among the other labels. Only None, NaN and nulls denote an unlabeled row, so it is an error.
"""

from collections.abc import Callable
from numbers import Number
from typing import Any, NoReturn

import numpy as np

from .arrays import FloatArray, IndexArray
from .labels import LabelArray, collect_unique, normalize_label

_NINES = [10**digit_count - 1 for digit_count in range(1, 10)]
_NUMERIC_CODES = frozenset(
    [-1, -100, -99.9, -99.99, -999.9, -999.25, -999.99, -9999.9, 999.9, 9999.9]
    + [-nines for nines in _NINES]
    + _NINES[2:]
    + [-(2 ** (bit_count - 1)) for bit_count in (8, 16, 32, 64)]  # signed minima
    + [2**bit_count - 1 for bit_count in (8, 15, 16, 31, 32, 63, 64)]  # maxima, or an unsigned -1
)
_SORTED_CODES = np.array(sorted(_NUMERIC_CODES), np.float64)
_SORTED_CODES = np.union1d(_SORTED_CODES, _SORTED_CODES.astype(np.float32))  # for a float32 y
_STRING_CODES = frozenset(  # in the form that `normalize_label` returns
    {"none", "nan", "-nan", "nat", "null", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "\\n"}
    | {"?", "-", "--", "missing", "unlabeled", "unlabelled"}
)
_SODIUM = "Na"  # a real class, although it normalizes to "na"

# A class code does not fit if it is this many times as large as every other class.
_MIN_CLASS_MAGNITUDE_RATIO = 10
# In regression, a code is out of range at this many standard deviations from the source's mean. A
# positive one needs more, since 999 is also a price and 255 a saturated reading.
_MIN_NEGATIVE_Z_SCORE = 4
_MIN_POSITIVE_Z_SCORE = 30
_MIN_GAP_IN_STDS = 3  # and it must be this far from every other target label
# A negative code within range must instead occur this often, and be this many times as frequent
# as in the source.
_MIN_REPEAT_COUNT = 5
_MIN_FREQUENCY_RATIO = 10
_MIN_SOLE_VALUE_COUNT = 20  # if the target has no other label
# In units of std(y), predictions vary by R over arbitrary rows, and by R sqrt(1 - R²) <= 0.5 over
# replicates of one standard, where R² is the source model's coefficient of determination.
_MAX_REPLICATE_STD = 0.6


def _raise_sentinel_error(label: object, hint: str) -> NoReturn:
    raise ValueError(
        f"y has the target label {label!r}, which looks like a sentinel for a missing label. Use "
        f"None or NaN for unlabeled rows, or pass them to adapt as X_unlabeled; {hint}"
    )


def _is_string_code(label: object) -> bool:
    if not isinstance(label, (str, bytes)) or label == _SODIUM:
        return False
    text = normalize_label(label)
    try:
        return text in _STRING_CODES or (text.startswith("-") and float(text) in _NUMERIC_CODES)
    except ValueError:
        return False


def _fits_among_classes(code: Any, classes: set[Any]) -> bool:
    numbers: list[Any] = [label for label in classes if isinstance(label, Number)]
    if code == -1 or not numbers or (code < 0 and min(numbers) >= -1):
        return False
    return abs(float(code)) < _MIN_CLASS_MAGNITUDE_RATIO * max(abs(float(n)) for n in numbers)


def check_class_sentinels(y_source: LabelArray, y_target: LabelArray) -> None:
    """Raise ValueError if a target class is a sentinel. Either argument may repeat labels."""
    labels = collect_unique(y_target.ravel().tolist())
    codes = {label for label in labels if label in _NUMERIC_CODES or _is_string_code(label)}
    if not codes:
        return
    source_classes = collect_unique(y_source.ravel().tolist())
    for code in sorted(codes - source_classes, key=repr):
        if _is_string_code(code) or not _fits_among_classes(code, source_classes | labels - codes):
            _raise_sentinel_error(code, "if it is a new class, rename it")


def compute_code_frequencies(y: FloatArray) -> FloatArray:
    """Return a row (code, occurrences / len(y)) for each numeric code in the 2-D array y."""
    is_code = _SORTED_CODES.take(_SORTED_CODES.searchsorted(y), mode="clip") == y
    if not np.count_nonzero(is_code):
        return np.empty((0, 2))
    codes, counts = np.unique(y[is_code], return_counts=True)
    return np.column_stack([codes, counts / len(y)])


def merge_code_frequencies(tables: list[FloatArray]) -> FloatArray:
    """Keep each code's highest frequency, which bounds its frequency in the union of the rows."""
    frequency_by_code = dict(sorted(np.concatenate(tables).tolist()))
    return np.array(list(frequency_by_code.items()), np.float64).reshape(-1, 2)


def _is_out_of_range(code: float, others: FloatArray, mean: float, std: float) -> bool:
    if abs(code - mean) <= (_MIN_NEGATIVE_Z_SCORE if code < 0 else _MIN_POSITIVE_Z_SCORE) * std:
        return False
    if len(others) == 0:
        return True
    with np.errstate(over="ignore", invalid="ignore"):  # the core reports a y that is too large
        return bool(np.abs(others - code).min() > _MIN_GAP_IN_STDS * max(std, others.std()))


def _is_overrepresented(count: int, others: FloatArray, source_frequency: float) -> bool:
    frequency = count / (count + len(others))
    if count < _MIN_REPEAT_COUNT or frequency < _MIN_FREQUENCY_RATIO * source_frequency:
        return False
    if len(others) == 0:
        return count >= _MIN_SOLE_VALUE_COUNT
    mode_count = np.unique(others, return_counts=True)[1].max()
    return bool(count > len(others) or count >= _MIN_FREQUENCY_RATIO * mode_count)


def check_regression_sentinels(
    y_target: FloatArray,
    source_code_frequencies: FloatArray | None,
    get_source_moments: Callable[[], tuple[FloatArray, FloatArray]],
    predict_rows: Callable[[IndexArray], FloatArray],
) -> None:
    """Raise ValueError if a value in the 2-D array `y_target` is a sentinel.

    The callables give the mean and standard deviation of the source's y, and the source model's
    predictions for target rows. Without `source_code_frequencies`, only the range is checked.
    """
    codes = compute_code_frequencies(y_target)[:, 0].tolist()
    if not codes:
        return
    means, stds = get_source_moments()
    has_frequencies = source_code_frequencies is not None
    frequencies = {} if source_code_frequencies is None else dict(source_code_frequencies.tolist())
    new_codes = [code for code in codes if code not in frequencies]
    for code in codes:
        for output in np.flatnonzero((y_target == code).any(axis=0)):
            column, std = y_target[:, output], stds[output]
            (indices,) = np.nonzero(column == code)
            # A second sentinel must not hide the first by inflating the others' spread.
            is_far_code = np.isin(column, new_codes) & (
                np.abs(column - means[output]) > _MIN_POSITIVE_Z_SCORE * std
            )
            others = column[(column != code) & ~is_far_code]
            if (code in new_codes and _is_out_of_range(code, others, means[output], std)) or (
                code < 0
                and has_frequencies
                and _is_overrepresented(len(indices), others, frequencies.get(code, 0.0))
                and predict_rows(indices).reshape(len(indices), -1)[:, output].std()
                > _MAX_REPLICATE_STD * std
            ):
                _raise_sentinel_error(code, "if it is a measurement, change it in its last digit")
