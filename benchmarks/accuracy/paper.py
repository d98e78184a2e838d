"""The paper's 22 tasks, with labels that are stratified by class."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from tqdm import tqdm

from benchmarks.common.data_files import DataDirectory
from benchmarks.common.datasets import (
    FAMILY_BY_TASK,
    PAPER_TASKS,
    Split,
    Task,
    load_task,
    make_stratified_split,
)
from telm_owa import ELMClassifier, TELMOWAClassifier


def _compute_calibration_error(model: Any, split: Split) -> float:
    """Return the expected calibration error of the top class, over ten confidence bins."""
    X, y = split.test
    confidence = model.predict_proba(X).max(axis=1)
    overconfidence = confidence - (model.predict(X) == y)
    bins = np.minimum(confidence * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, overconfidence)).sum() / len(y))


def _compare_methods(source: Any, shuffled_source: Any, split: Split) -> dict[str, float]:
    labeled, test = split.labeled, split.test
    model = source.adapt(*labeled)
    return {
        "source only": source.score(*test),
        "target only": ELMClassifier(random_state=split.seed).fit(*labeled).score(*test),
        "TELM-OWA": model.score(*test),
        "with unlabeled rows": source.adapt(*labeled, X_unlabeled=test.X).score(*test),
        "shuffled source": shuffled_source.adapt(*labeled).score(*test),
        "calibration error": _compute_calibration_error(model, split),
    }


def _measure_missing_class_recall(source: Any, split: Split) -> dict[str, float]:
    (X, y), (X_test, y_test), (X_source, y_source) = split.labeled, split.test, split.source
    missing_classes = np.random.default_rng(split.seed).permutation(np.unique(y))[:3]

    def compute_recall(model: Any, classes: np.ndarray) -> float:
        mask = np.isin(y_test, classes)
        return model.score(X_test[mask], y_test[mask])

    target_mask, source_mask = ~np.isin(y, missing_classes), y_source != missing_classes[0]
    partial_source = TELMOWAClassifier(random_state=split.seed)
    partial_source.fit(X_source[source_mask], y_source[source_mask])
    return {
        "three classes without target labels": compute_recall(
            source.adapt(X[target_mask], y[target_mask]), missing_classes
        ),
        "a class that the source lacks": compute_recall(
            partial_source.adapt(X, y), missing_classes[:1]
        ),
    }


def _measure_task(task: Task, seed: int) -> Iterator[tuple[str, dict[str, float]]]:
    X, y = task.source
    source = TELMOWAClassifier(random_state=seed).fit(X, y)
    y_shuffled = np.random.default_rng(seed).permutation(y)
    shuffled_source = TELMOWAClassifier(random_state=seed).fit(X, y_shuffled)
    splits = {
        "20%": make_stratified_split(task, seed),
        "3 per class": make_stratified_split(task, seed, count=3),
    }
    for case, split in splits.items():
        yield case, _compare_methods(source, shuffled_source, split)
    if task.family == FAMILY_BY_TASK["A→D"]:
        yield "recall", _measure_missing_class_recall(source, splits["20%"])


def run_experiment(data_directory: DataDirectory, seeds: range) -> dict[str, Any]:
    """Return means in percent, by case, then by group of tasks, then by table column."""
    values = defaultdict(list)
    for name in tqdm(PAPER_TASKS, disable=None):
        task = load_task(name, data_directory)
        for seed in seeds:
            for case, measurements in _measure_task(task, seed):
                groups = [task.family] if case == "recall" else ["all 22 tasks", task.family]
                for group, (column, value) in product(groups, measurements.items()):
                    values[case, group, column].append(value)
    summary: dict[str, Any] = {}
    for (case, group, column), samples in values.items():
        mean = round(100 * float(np.mean(samples)), 1)
        summary.setdefault(case, {}).setdefault(group, {})[column] = mean
    return summary
