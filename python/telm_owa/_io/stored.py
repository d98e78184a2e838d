"""The content of a saved model, independent of scikit-learn's classes."""

from typing import Any

from .._model.layer import FittedTransformer
from .._model.model import FittedModel
from .._model.stream import Stream
from .._validation.record import Record


class StoredEstimator(Record):
    class_name: str
    parameters: dict[str, Any]  # `hidden` may be a StoredEstimator or a StoredFrozenEstimator
    state: FittedModel | Stream | FittedTransformer | None


class StoredFrozenEstimator(Record):
    """Stands for `sklearn.frozen.FrozenEstimator`."""

    estimator: Any
