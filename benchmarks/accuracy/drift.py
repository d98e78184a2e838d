"""Recalibration under real drift, with a few labels that are not stratified by class."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import norm
from tqdm import tqdm

from benchmarks.accuracy.baselines import get_baselines
from benchmarks.accuracy.drift_tasks import load_drift_tasks
from benchmarks.common.data_files import DataDirectory
from benchmarks.common.datasets import Split, Task
from telm_owa import ELMClassifier, ELMRegressor, TELMOWAClassifier, TELMOWARegressor

type Measurements = Iterator[tuple[str, str, float]]  # case, method, value
type Summary = dict[str, dict[str, float]]  # by table row, then by method

LABEL_COUNTS = (5, 10, 25)
CURVE_LABEL_COUNTS = (3, 6, 12, 24)


def _score_predictions(task: Task, predicted: NDArray, y: NDArray) -> float:
    """Return the accuracy or, for regression, mean(min(|error| / std(y), 2)), in percent."""
    if not task.is_regression:
        return 100 * float(np.mean(predicted == y))
    # The cap keeps one extreme extrapolation from dominating the mean.
    return 100 * float(np.minimum(np.abs(predicted - y) / task.target.y.std(), 2).mean())


def _fit_source(task: Task, seed: int) -> Any:
    estimator_class = TELMOWARegressor if task.is_regression else TELMOWAClassifier
    return estimator_class(random_state=seed).fit(*task.source)


def _fit_target_only(split: Split, X: NDArray, y: NDArray) -> Any:
    estimator_class = ELMRegressor if split.task.is_regression else ELMClassifier
    return estimator_class(random_state=split.seed).fit(X, y)


def _make_random_split(task: Task, seed: int, label_count: int) -> Split:
    ranks = np.random.default_rng(seed).permutation(len(task.target.y))
    return Split(task, seed, ranks < label_count)


def measure_random_labels(task: Task, source: Any, seed: int) -> Measurements:
    for count in LABEL_COUNTS:
        split = _make_random_split(task, seed, count)
        (X, y), (X_test, y_test) = split.labeled, split.test
        predictions = {
            "source only": source.predict(X_test),
            "target only": _fit_target_only(split, X, y).predict(X_test),
            **{name: predict(split) for name, predict in get_baselines(task).items()},
            "TELM-OWA": source.adapt(X, y).predict(X_test),
            "with unlabeled rows": source.adapt(X, y, X_unlabeled=X_test).predict(X_test),
        }
        for method, predicted in predictions.items():
            yield f"{count} labels", method, _score_predictions(task, predicted, y_test)


def measure_no_labels(task: Task, source: Any, seed: int) -> Measurements:
    """The skewed case subsamples each class, at rates from 0.1 to 1."""
    (X, y), rng = task.target, np.random.default_rng(seed)
    masks = {"original": np.ones(len(y), bool)}
    if not task.is_regression:
        classes, class_indices = np.unique(y, return_inverse=True)
        sampling_rates = rng.permutation(np.geomspace(0.1, 1, len(classes)))
        masks["skewed"] = rng.random(len(y)) < sampling_rates[class_indices]
    for case, mask in masks.items():
        for method, model in {"source only": source, "adapted": source.adapt(X[mask])}.items():
            yield case, method, _score_predictions(task, model.predict(X[mask]), y[mask])


def measure_suggested_labels(task: Task, source: Any, seed: int) -> Measurements:
    """Labels are queried in rounds from a pool of 60% of the target. The rest is the test set."""
    X, y = task.target
    order = np.random.default_rng(seed).permutation(len(y))
    pool, test_indices = np.split(order, [len(y) * 3 // 5])
    y_pool = np.full(len(pool), np.nan)
    for previous_count, count in pairwise((0, *CURVE_LABEL_COUNTS)):
        queried = source.suggest(X[pool], y_pool, n=count - previous_count)
        y_pool[queried] = y[pool[queried]]
        suggested, random = pool[~np.isnan(y_pool)], pool[:count]
        split = Split(task, seed, np.isin(np.arange(len(y)), random))
        is_test = np.isin(np.flatnonzero(~split.is_labeled), test_indices)
        X_test, y_test = (array[is_test] for array in split.test)
        predictions = {
            "target only": _fit_target_only(split, X[random], y[random]).predict(X_test),
            **{name: predict(split)[is_test] for name, predict in get_baselines(task).items()},
            "random rows": source.adapt(X[random], y[random]).predict(X_test),
            "suggested rows": source.adapt(X[suggested], y[suggested]).predict(X_test),
            "suggested + unlabeled": source.adapt(X[pool], y_pool).predict(X_test),
        }
        for method, predicted in predictions.items():
            yield f"{count} labels", method, _score_predictions(task, predicted, y_test)


def measure_uncertainty(task: Task, source: Any, seed: int) -> Measurements:
    for count in LABEL_COUNTS:
        split, case = _make_random_split(task, seed, count), f"{count} labels"
        model, (X, y) = source.adapt(*split.labeled), split.test
        if task.is_regression:
            predicted, std = model.predict(X, return_std=True)
            errors, half_width = np.abs(predicted - y), norm.ppf(0.95) * std
            yield case, "coverage", 100 * np.mean(errors <= half_width)
            yield case, "width ÷ oracle", 100 * np.median(half_width) / np.quantile(errors, 0.9)
        else:
            confidence, accuracy = model.predict_proba(X).max(axis=1).mean(), model.score(X, y)
            yield case, "accuracy", 100 * accuracy
            yield case, "confidence", 100 * confidence
            yield case, "gap", 100 * abs(confidence - accuracy)


EXPERIMENTS = {
    "labels": measure_random_labels,
    "no-labels": measure_no_labels,
    "suggest": measure_suggested_labels,
    "uncertainty": measure_uncertainty,
}


def get_metric(experiment: str, task_type: str) -> str:
    if experiment == "uncertainty":
        return "Percent"
    return "Error" if task_type == "regression" else "Accuracy"


def _summarize_records(records: pd.DataFrame, is_error: bool) -> Summary:
    """Average by family, by case and overall. Errors use the geometric mean over the families."""
    means = records.groupby(["family", "case", "method"], sort=False)["value"].mean()
    by_case = (np.log(means) if is_error else means).groupby(["case", "method"], sort=False).mean()
    by_case = (np.exp(by_case) if is_error else by_case).unstack(sort=False)
    by_family = means.groupby(["family", "method"], sort=False).mean().unstack(sort=False)
    rows = pd.concat([by_family, by_case.rename(index="all, {}".format)])
    rows.loc["all"] = by_case.mean()
    return rows.round(1).to_dict("index")


def run_experiments(
    experiments: Sequence[str], data_directory: DataDirectory, seeds: range
) -> dict[str, Summary]:
    """Return a summary for each key "experiment, task type"."""
    rows = []
    for task in tqdm(list(load_drift_tasks(data_directory)), disable=None):
        task_type = "regression" if task.is_regression else "classification"
        for seed in seeds:
            source = _fit_source(task, seed)
            rows += [
                (experiment, task_type, task.family, *measurement)
                for experiment in experiments
                for measurement in EXPERIMENTS[experiment](task, source, seed)
            ]
    columns = ["experiment", "task_type", "family", "case", "method", "value"]
    return {
        ", ".join(key): _summarize_records(records, is_error=get_metric(*key) == "Error")
        for key, records in pd.DataFrame(rows, columns=columns).groupby(columns[:2])
    }
