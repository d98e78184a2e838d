"""Standard recalibration baselines. Each takes a split and predicts its test rows."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import GridSearchCV, KFold

from benchmarks.common.datasets import Domain, Split, Task

type Baseline = Callable[[Split], NDArray]
type Standardizer = Callable[[NDArray], NDArray]

MAX_SOURCE_ROWS = 1500  # bounds the time of the logistic regressions


class _PreparedSource(NamedTuple):
    standardized: Domain
    standardize: Standardizer
    ridge_alpha: float | None  # None for classification


def _fit_standardizer(X: NDArray) -> Standardizer:
    std = X.std(axis=0)
    # Among hundreds of homogeneous features, such as pixels, some are nearly constant.
    min_std = 0.1 * np.median(std) if X.shape[1] > 200 else 0
    scale = np.where(std > 0, np.maximum(std, min_std), 1)
    return lambda rows: (rows - X.mean(axis=0)) / scale


@lru_cache(1)
def _prepare_source(task: Task) -> _PreparedSource:
    indices = np.random.default_rng(0).permutation(len(task.source.y))[:MAX_SOURCE_ROWS]
    standardize = _fit_standardizer(task.source.X[indices])
    source = Domain(standardize(task.source.X[indices]), task.source.y[indices])
    alpha = RidgeCV(np.logspace(-6, 4, 11)).fit(*source).alpha_ if task.is_regression else None
    return _PreparedSource(source, standardize, alpha)


def _predict_pooled(split: Split, standardize_target: Standardizer) -> NDArray:
    (X_source, y_source), _, alpha = _prepare_source(split.task)
    X, y = split.labeled
    # Without a larger weight, so few target rows would have no effect.
    if split.task.is_regression:
        model, target_weight = Ridge(alpha), 5
    else:
        model = LogisticRegression(alpha=10, max_iter=300)
        target_weight = np.clip(len(y_source) / (3 * len(y)), 1, 30)
    model.fit(
        np.vstack([X_source, standardize_target(X)]),
        np.concatenate([y_source, y]),
        sample_weight=np.repeat([1, target_weight], [len(y_source), len(y)]),
    )
    return model.predict(standardize_target(split.test.X))


def predict_pooled_linear(split: Split) -> NDArray:
    """Fit ridge or logistic regression on both domains, standardized with the source's moments."""
    return _predict_pooled(split, _prepare_source(split.task).standardize)


def predict_per_domain_scaling(split: Split) -> NDArray:
    """Do the same with each domain's own moments, which requires the unlabeled target rows."""
    return _predict_pooled(split, _fit_standardizer(split.task.target.X))


@lru_cache(1)
def _fit_source_pls(task: Task) -> PLSRegression:
    search = GridSearchCV(
        PLSRegression(scale=False),
        {"n_components": range(1, min(task.source.X.shape[1], 15) + 1)},
        scoring="neg_mean_squared_error",
        cv=KFold(5, shuffle=True, random_state=0),
    )
    return search.fit(*task.source).best_estimator_


def predict_pls_with_bias(split: Split) -> NDArray:
    """Add to the source's partial least squares its mean residual on the labeled target rows."""
    model, (X, y) = _fit_source_pls(split.task), split.labeled
    return model.predict(split.test.X) + np.mean(y - model.predict(X))


CLASSIFICATION_BASELINES: dict[str, Baseline] = {
    "pooled linear": predict_pooled_linear,
    "per-domain scaling": predict_per_domain_scaling,
}
REGRESSION_BASELINES = CLASSIFICATION_BASELINES | {"PLS + bias": predict_pls_with_bias}


def get_baselines(task: Task) -> dict[str, Baseline]:
    return REGRESSION_BASELINES if task.is_regression else CLASSIFICATION_BASELINES
