"""`save` and `load`: the conversion between estimators and their stored representation."""

from copy import copy
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import check_is_fitted

from .._io.archive import read_archive, write_archive
from .._io.files import PathOrFile
from .._io.stored import StoredEstimator, StoredFrozenEstimator
from .._model.stream import Stream
from .._training.streaming import remove_rows
from .._validation.arrays import convert_tensor
from .._validation.parameters import validate_n_threads
from .base import BaseELM
from .baselines import DAELMSClassifier, DAELMTClassifier, SSELMClassifier
from .elm import ELMClassifier, ELMRegressor
from .hidden_layer import HiddenLayer
from .telm import TELMOWAClassifier, TELMOWARegressor

_ESTIMATOR_CLASSES: dict[str, Any] = {
    estimator_class.__name__: estimator_class
    for estimator_class in (
        HiddenLayer,
        ELMClassifier,
        ELMRegressor,
        TELMOWAClassifier,
        TELMOWARegressor,
        DAELMSClassifier,
        DAELMTClassifier,
        SSELMClassifier,
    )
}


def save(model: Any, path: PathOrFile) -> None:
    """Write a fitted model to a versioned ``.npz`` file that holds no pickle.

    A write to a path is atomic: an existing file is replaced only once the new one is complete.
    A streamed model is saved solved, and without its rows. `model` is not changed.

    Parameters
    ----------
    model : estimator or HiddenLayer of this library
    path : str, path or binary file object
        Used as given; no suffix is added. A file object is written at its position, and left open.

    Examples
    --------
    >>> from telm_owa import ELMClassifier, save
    >>> save(ELMClassifier(16).fit([[0], [1]], ["low", "high"]), "model.npz")
    """
    if type(model) not in _ESTIMATOR_CLASSES.values():
        names = ", ".join(_ESTIMATOR_CLASSES)
        raise TypeError(f"model must be one of {names}, got {type(model).__name__}")
    model = copy(model)  # another thread may replace the state
    check_is_fitted(model)
    _check_parameters(model)
    write_archive(_convert_to_stored(model), path)


def load(path: PathOrFile) -> Any:
    """Read a model that :func:`save` wrote. No code from the file is run.

    Parameters
    ----------
    path : str, path or binary file object
        A file object is read from its position to its end, and left open.

    Returns
    -------
    estimator or HiddenLayer

    Raises
    ------
    ValueError
        If the file is corrupt, inconsistent, not a saved model, or from a newer release.

    Examples
    --------
    >>> from telm_owa import ELMClassifier, load, save
    >>> save(ELMClassifier(16).fit([[0], [1]], ["low", "high"]), "model.npz")
    >>> load("model.npz").classes_.tolist()
    ['high', 'low']
    """
    return read_archive(path, _build_estimator)


def _build_estimator(stored: StoredEstimator) -> Any:
    estimator = _convert_from_stored(stored)
    _check_parameters(estimator)
    return estimator


def _check_parameters(estimator: Any) -> None:
    if isinstance(estimator, BaseELM):
        estimator._build_fit_context()


def _convert_to_stored(value: Any) -> Any:
    """Convert an estimator and those among its parameters. Tensors become arrays."""
    if isinstance(value, FrozenEstimator):
        return StoredFrozenEstimator(_convert_to_stored(value.estimator))
    if type(value) not in _ESTIMATOR_CLASSES.values():
        return convert_tensor(value)
    state, parameters = value._state, value.get_params(deep=False)
    return StoredEstimator(
        type(value).__name__,
        {name: _convert_to_stored(parameter) for name, parameter in parameters.items()},
        remove_rows(state, validate_n_threads(value.n_threads))
        if isinstance(state, Stream)
        else state,
    )


def _convert_from_stored(value: Any) -> Any:
    """The inverse of `_convert_to_stored`."""
    if isinstance(value, StoredFrozenEstimator):
        return FrozenEstimator(_convert_from_stored(value.estimator))
    if not isinstance(value, StoredEstimator):
        return value
    estimator = _ESTIMATOR_CLASSES[value.class_name](
        **{name: _convert_from_stored(parameter) for name, parameter in value.parameters.items()}
    )
    if value.state is not None:
        estimator._state = value.state
    return estimator
