"""Closed-form transfer learning with Extreme Learning Machines.

>>> from telm_owa import TELMOWAClassifier
>>> source = TELMOWAClassifier().fit(X_source, y_source)  # doctest: +SKIP
>>> source.adapt(X_target, y_target).predict(X_new)  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import kernels
from ._config import __version__, show_config

if TYPE_CHECKING:
    from ._estimators.baselines import DAELMSClassifier, DAELMTClassifier, SSELMClassifier
    from ._estimators.elm import ELMClassifier, ELMRegressor
    from ._estimators.hidden_layer import HiddenLayer
    from ._estimators.model_selection import TargetKFold
    from ._estimators.persistence import load, save
    from ._estimators.pipeline import adapt
    from ._estimators.stacking import stack_domains
    from ._estimators.telm import TELMOWAClassifier, TELMOWARegressor
    from ._export.onnx import to_onnx

__all__ = [
    "DAELMSClassifier",
    "DAELMTClassifier",
    "ELMClassifier",
    "ELMRegressor",
    "HiddenLayer",
    "SSELMClassifier",
    "TELMOWAClassifier",
    "TELMOWARegressor",
    "TargetKFold",
    "__version__",
    "adapt",
    "kernels",
    "load",
    "save",
    "show_config",
    "stack_domains",
    "to_onnx",
]

# Imported on first access, so that using only the kernels does not import scikit-learn.
_MODULE_BY_LAZY_NAME = {
    "DAELMSClassifier": "._estimators.baselines",
    "DAELMTClassifier": "._estimators.baselines",
    "ELMClassifier": "._estimators.elm",
    "ELMRegressor": "._estimators.elm",
    "HiddenLayer": "._estimators.hidden_layer",
    "SSELMClassifier": "._estimators.baselines",
    "TELMOWAClassifier": "._estimators.telm",
    "TELMOWARegressor": "._estimators.telm",
    "TargetKFold": "._estimators.model_selection",
    "adapt": "._estimators.pipeline",
    "load": "._estimators.persistence",
    "save": "._estimators.persistence",
    "stack_domains": "._estimators.stacking",
    "to_onnx": "._export.onnx",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_BY_LAZY_NAME:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_MODULE_BY_LAZY_NAME[name], __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
