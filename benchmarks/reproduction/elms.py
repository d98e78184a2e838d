"""The library's methods. Each predicts the labels of a split's test rows."""

from functools import lru_cache
from typing import Any

from numpy.typing import NDArray
from sklearn.base import BaseEstimator

import telm_owa
from benchmarks.common.datasets import Split
from benchmarks.reproduction import pooled

CLASSIC_NODE_COUNT = 2000


def _make_estimator(
    estimator_class: type,
    split: Split,
    classic: bool,
    n_hidden: int = CLASSIC_NODE_COUNT,
    **params: Any,
) -> BaseEstimator:
    if classic:
        layer = telm_owa.HiddenLayer(
            n_hidden, weights="uniform", scaling="l2", random_state=split.seed
        )
        params |= {"hidden": layer, "fit_intercept": False}
        if estimator_class is telm_owa.TELMOWAClassifier:
            params["alignment"] = "paper"
    return estimator_class(random_state=split.seed, **params)


def predict_pooled_elm(split: Split, **params: Any) -> NDArray:
    X = pooled.stack_rows(split.source.X, split.labeled.X)
    model = _make_estimator(telm_owa.ELMClassifier, split, **params)
    return model.fit(X, pooled.get_training_labels(split)).predict(split.test.X)


def predict_target_elm(split: Split, **params: Any) -> NDArray:
    return (
        _make_estimator(telm_owa.ELMClassifier, split, **params)
        .fit(*split.labeled)
        .predict(split.test.X)
    )


def predict_transfer_elm(
    estimator_class: type, split: Split, *, unlabeled: bool = False, **params: Any
) -> NDArray:
    """With `unlabeled`, the fit also sees the test rows, though not their labels."""
    X_test = split.test.X
    X, y, sample_domain = telm_owa.stack_domains(
        source=split.source, target=split.labeled, unlabeled=X_test if unlabeled else None
    )
    return (
        _make_estimator(estimator_class, split, **params)
        .fit(X, y, sample_domain=sample_domain)
        .predict(X_test)
    )


@lru_cache(maxsize=8)
def _fit_classic_source(split: Split, source_alpha: float) -> tuple[BaseEstimator, NDArray]:
    model = _make_estimator(
        telm_owa.TELMOWAClassifier, split, classic=True, source_alpha=source_alpha
    )
    model.set_params(precision="double")  # accurate enough for every point of the grid
    return model.fit(*split.source), model.hidden_.transform(split.test.X)


def predict_classic_telm_owa_cached(split: Split, source_alpha: float, **params: float) -> NDArray:
    """Predict for a grid search, reusing the source fit and the test rows' hidden outputs."""
    source, H_test = _fit_classic_source(split, source_alpha)
    model = source.set_params(**params).adapt(*split.labeled)
    scores = H_test @ model.output_weights_.astype(H_test.dtype)
    return model.classes_[scores.argmax(axis=1)]
