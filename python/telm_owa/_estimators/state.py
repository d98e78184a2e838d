"""An estimator's fitted state is one immutable record, which its fitted attributes read from.

The record is replaced in one assignment, so a concurrent reader sees either the old model or the
new one, and a failed fit leaves the old one.
"""

import os
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import make_dataclass
from functools import cache
from inspect import get_annotations
from threading import RLock
from typing import Any, Self, cast, dataclass_transform
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._validation.record import replace_nested_field

# Stored outside the estimators, which must stay picklable. A forked child must not inherit a lock
# that another thread holds.
_write_locks: WeakKeyDictionary[Any, RLock] = WeakKeyDictionary()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_write_locks.clear)


_IMMUTABLE_TYPES = frozenset({type(None), bool, int, float, str})


@cache
def _list_parameter_names(estimator_class: Any) -> list[str]:
    return list(estimator_class._get_param_names())


class FittedAttribute:
    """A descriptor for the value at a dotted path in the state. Assignment replaces the state."""

    def __init__(self, path: str, *, allow_none: bool = False):
        self._path, self._allow_none = path.split("."), allow_none

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, estimator: "StatefulEstimator | None", owner: type) -> Any:
        if estimator is None:
            return self
        value = estimator._get_state_with_field(self._path[0])
        for name in self._path:
            value = getattr(value, name)
        if value is None and not self._allow_none:
            raise AttributeError(f"{owner.__name__!r} object has no attribute {self._name!r}")
        if isinstance(value, np.ndarray):
            value.setflags(write=False)
        return value

    def __set__(self, estimator: "StatefulEstimator", value: Any) -> None:
        is_array = np.ndim(value) > 0
        estimator._replace_state_field(self._path, np.array(value) if is_array else value)

    def __delete__(self, estimator: "StatefulEstimator") -> None:
        estimator._replace_state_field(self._path, None)


@dataclass_transform(eq_default=False)
class StatefulEstimator(BaseEstimator):  # type: ignore[misc]
    """The public annotated attributes of a subclass are the parameters of its constructor."""

    _state = cast(Any, None)

    n_features_in_ = FittedAttribute("feature_info.count")
    feature_names_in_ = FittedAttribute("feature_info.names")

    def __init_subclass__(cls, **kwargs: Any):
        super().__init_subclass__(**kwargs)
        if not cls.__module__.startswith(__package__):  # a user's subclass defines its own __init__
            return
        fields = [
            (name, annotation, getattr(cls, name, None))
            for base in reversed(cls.__mro__)
            if issubclass(base, StatefulEstimator)
            for name, annotation in get_annotations(base).items()
            if name == "_" or not name.startswith("_")  # "_" is the KW_ONLY marker
        ]
        # The class itself must not be a dataclass: Dask would give two fits the same token.
        cls.__init__ = make_dataclass(cls.__name__, fields).__init__  # type: ignore[method-assign,misc]

    def __sklearn_is_fitted__(self) -> bool:
        return self._state is not None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _get_write_lock(self) -> RLock:
        """Writers hold this lock, so that no update is lost. Readers do not take it."""
        return _write_locks.get(self) or _write_locks.setdefault(self, RLock())

    def _set_state(self, state: Any) -> Self:
        with self._get_write_lock():
            self._state = state
        return self

    def _copy_with_state(self, state: Any, **copied_parameters: Any) -> Self:
        """Return an estimator that shares no mutable parameter with this one."""
        attributes = {**vars(self), "_state": state, **copied_parameters}
        for name in _list_parameter_names(cast(Any, type(self))):
            value = attributes.get(name)
            if type(value) not in _IMMUTABLE_TYPES and name not in copied_parameters:
                attributes[name] = deepcopy(dict(value) if isinstance(value, Mapping) else value)
        estimator = object.__new__(type(self))
        estimator.__dict__ = attributes
        return estimator

    def _get_state(self) -> Any:
        """Return the state, or raise NotFittedError."""
        if self._state is None:
            check_is_fitted(self)
        return self._state

    def _get_state_with_field(self, name: str) -> Any:
        """Return the state, or the record derived from it that has the field `name`."""
        return self._get_state()

    def _replace_state_field(self, path: list[str], value: Any) -> None:
        with self._get_write_lock():
            self._state = replace_nested_field(self._get_state_with_field(path[0]), path, value)
