"""Jobs that time the library with every parameter at its default. They have no baseline."""

from collections.abc import Callable
from functools import partial

import numpy as np

import telm_owa
from benchmarks.common.harness import Job
from benchmarks.common.workloads import Shape, make_problem
from benchmarks.speed.implementations import ALL_DEFAULTS, make_classifier

ADAPT_ROW_COUNT = 50
# The numbers of rows, features and classes (0 for regression) of the source fits.
FIT_SIZES = (
    (150, 4, 3),
    (400, 300, 0),
    (445, 128, 6),
    (800, 10, 0),
    (1000, 64, 10),
    (2000, 256, 10),
    (5000, 32, 5),
)
_ADAPT_SHAPE = Shape(2000, ADAPT_ROW_COUNT, 256, 2048, 10)


def _make_fit_job(shape: Shape, *, is_regression: bool) -> Job:
    X, y = make_problem(shape).source
    if is_regression:
        y = np.sin(X[:, 0] / X.std()) + 0.1 * y
    estimator_class = telm_owa.TELMOWARegressor if is_regression else telm_owa.TELMOWAClassifier
    return Job(partial(estimator_class(shape.n_hidden, random_state=0).fit, X, y))


def _make_target_job(operation: str, shape: Shape) -> Job:
    problem = make_problem(shape, n_test=shape.n_source)
    source = make_classifier(ALL_DEFAULTS, problem).fit(*problem.source)
    adapt, X_unlabeled = partial(source.adapt, *problem.target), problem.X_test
    match operation:
        case "supervised":
            return Job(adapt)
        case "semi-supervised":
            return Job(partial(adapt, X_unlabeled=X_unlabeled))
        case "unsupervised":
            return Job(partial(source.adapt, X_unlabeled + problem.X_source.std()))
        case "predict":
            return Job(partial(adapt(X_unlabeled=X_unlabeled).predict, X_unlabeled[:1]))
        case "suggest":
            return Job(partial(source.suggest, X_unlabeled, n=10))
    raise ValueError(f"unknown operation {operation!r}")


def make_adapt_job(shape: Shape) -> Job:
    return _make_target_job("supervised", shape._replace(n_target=ADAPT_ROW_COUNT))


DEFAULT_CALLS: dict[str, tuple[Callable[[Shape], Job], Shape]] = {
    **{
        f"`fit`, {n_rows:,} × {n_features}, "
        + (f"{n_classes} classes" if n_classes else "regression"): (
            partial(_make_fit_job, is_regression=not n_classes),
            Shape(n_rows, 1, n_features, 2048, n_classes or 3),
        )
        for n_rows, n_features, n_classes in FIT_SIZES
    },
    **{
        label: (partial(_make_target_job, operation), _ADAPT_SHAPE)
        for label, operation in {
            "`adapt`, 50 labels": "supervised",
            "`adapt`, with 2,000 unlabeled rows": "semi-supervised",
            "`predict`, one row, after that": "predict",
            "`adapt`, 2,000 rows and no labels": "unsupervised",
            "`suggest`, 10 of 2,000 rows": "suggest",
        }.items()
    },
    **{
        f"`adapt`, {n_classes:,} classes, a label each": (
            partial(_make_target_job, "supervised"),
            Shape(4 * n_classes, n_classes, 128, 2048, n_classes),
        )
        for n_classes in (600, 1000)
    },
}
