"""Validation of scalar parameters. It runs on every fit, so it avoids scikit-learn's machinery."""

import math
import sys
from typing import Any

import numpy as np

ACTIVATIONS = ("sigmoid", "tanh", "relu")
_MAX_THREADS = 2**20  # keeps n_threads within a C int


def check_option(name: str, value: object, options: tuple[str | None, ...]) -> None:
    if not ((value is None or isinstance(value, str)) and value in options):
        raise ValueError(f"{name} must be one of {options}, got {value!r}")


def is_mixed_precision(precision: object) -> bool:
    check_option("precision", precision, ("mixed", "double"))
    return precision == "mixed"


def check_bool(name: str, value: object) -> None:
    if not isinstance(value, (bool, np.bool_)):
        raise ValueError(f"{name} must be True or False, got {value!r}")


def validate_positive_int(name: str, value: object, expected: str = "a positive integer") -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)) or value < 1:
        raise ValueError(f"{name} must be {expected}, got {value!r}")
    return int(value)


def validate_nonnegative_float(
    name: str, value: object, expected: str = "a finite number >= 0"
) -> float:
    if isinstance(value, (float, int, np.floating, np.integer)) and not isinstance(value, bool):
        number = value if isinstance(value, int) else float(value)  # an int can overflow a float
        if 0 <= number <= sys.float_info.max:
            return float(number)
    raise ValueError(f"{name} must be {expected}, got {value!r}")


def validate_float_or_auto(name: str, value: object) -> float | None:
    """Return the number, or None for "auto"."""
    if type(value) is float and 0 <= value < math.inf:
        return value
    if isinstance(value, str) and value == "auto":
        return None
    return validate_nonnegative_float(name, value, "'auto' or a finite number >= 0")


def validate_n_threads(n_threads: object) -> int:
    """Return the thread count in the core's convention, where 0 selects the default."""
    if n_threads is None:
        return 0
    expected = "None or a positive integer"
    return min(validate_positive_int("n_threads", n_threads, expected), _MAX_THREADS)


def draw_seed(random_state: Any) -> int:
    if isinstance(random_state, (int, np.integer)) and random_state >= 0:
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is not None and not isinstance(random_state, np.random.RandomState):
        raise ValueError(
            f"random_state must be None, an integer >= 0 or a NumPy generator, got {random_state!r}"
        )
    return int((random_state or np.random).randint(2**31 - 1))
