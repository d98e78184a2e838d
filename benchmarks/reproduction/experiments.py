"""The paper's three experiments, divided into jobs that each produce one record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import product
from time import perf_counter
from typing import NamedTuple

import numpy as np

from benchmarks.common.datasets import Split, Task, make_stratified_split
from benchmarks.common.machine import describe_machine
from benchmarks.reproduction.methods import TELM_OWA, TUNED, Method, Predictor, list_powers_of_ten
from benchmarks.reproduction.protocol import SEARCH_SEED, Protocol
from benchmarks.reproduction.results import Record, Results

ACCURACY, TIMING, STUDY = EXPERIMENTS = ("accuracy", "timing", "study")
SWEEPS = {
    "fraction": (0.05, 0.1, 0.2, 0.3, 0.4, 0.5),
    "n_hidden": (125, 250, 500, 1000, 2000, 4000),
    "source_weight": list_powers_of_ten(-4, 3),
    "alignment_weight": list_powers_of_ten(-3, 4),
    "source_alpha": list_powers_of_ten(-3, 4),
}


class Job(NamedTuple):
    key: tuple[str, ...]
    task: str
    run: Callable[[Task], Record]


@lru_cache(maxsize=64)  # the baselines' caches are keyed by a split's identity
def _get_split(task: Task, seed: int, **size: float) -> Split:
    return make_stratified_split(task, seed, **size)


def _compute_accuracy(predict: Predictor, split: Split, params: dict[str, float]) -> float:
    return round(100 * float(np.mean(predict(split, **params) == split.test.y)), 2)


def _tune_on_test_labels(protocol: Protocol, method: Method, task: Task) -> dict[str, float]:
    axes = [values[: protocol.values_per_parameter] for values in method.grid.values()]
    points = [dict(zip(method.grid, point, strict=True)) for point in product(*axes)]
    predict = method.predict_in_search or method.predict
    return max(points, key=partial(_compute_accuracy, predict, _get_split(task, SEARCH_SEED)))


def _measure_accuracy(protocol: Protocol, method: Method, task: Task) -> Record:
    params = _tune_on_test_labels(protocol, method, task) if method.grid else {}
    seeds = range(protocol.split_count)[: method.max_split_count]
    scores = [_compute_accuracy(method.predict, _get_split(task, seed), params) for seed in seeds]
    return {"params": params, "accuracy": scores}


def _get_tuned_params(protocol: Protocol, results: Results, method: Method, task: Task) -> dict:
    record = results.get((ACCURACY, method.configuration, method.name, task.name))
    return record["params"] if record else _tune_on_test_labels(protocol, method, task)


def _measure_time(protocol: Protocol, results: Results, method: Method, task: Task) -> Record:
    params = _get_tuned_params(protocol, results, method, task)
    seconds = []
    for seed in range(protocol.timing_repeats):
        split = make_stratified_split(replace(task), seed)  # a copy misses every cache
        start = perf_counter()
        method.predict(split, **params)
        seconds.append(round(perf_counter() - start, 4))
    return {"seconds": seconds, "machine": describe_machine()}


def _measure_sweep(
    protocol: Protocol, results: Results, method: Method, parameter: str, task: Task
) -> Record:
    tuned_params = _get_tuned_params(protocol, results, method, task)

    def measure_point(value: float, seed: int) -> float:
        if parameter == "fraction":
            return _compute_accuracy(
                method.predict, _get_split(task, seed, fraction=value), tuned_params
            )
        return _compute_accuracy(
            method.predict, _get_split(task, seed), tuned_params | {parameter: value}
        )

    values = SWEEPS[parameter][: protocol.values_per_parameter]
    # The grid search's own split would put a spurious peak at the selected value.
    seeds = range(SEARCH_SEED + 1, SEARCH_SEED + 1 + protocol.study_split_count)
    scores = [[measure_point(value, seed) for seed in seeds] for value in values]
    return {"values": values, "accuracy": scores}


def plan_jobs(protocol: Protocol, results: Results, methods: Sequence[Method]) -> Iterator[Job]:
    """Yield every job of `methods`. One task's jobs are adjacent, so that they share its caches."""
    for task, method in product(protocol.family_by_task, methods):
        key = (ACCURACY, method.configuration, method.name, task)
        yield Job(key, task, partial(_measure_accuracy, protocol, method))
    for method in methods:
        if (method.name, method.configuration) == (TELM_OWA, TUNED):
            for task, parameter in product(protocol.study_tasks, SWEEPS):
                run = partial(_measure_sweep, protocol, results, method, parameter)
                yield Job((STUDY, parameter, task), task, run)
    for method in methods:
        run = partial(_measure_time, protocol, results, method)
        yield Job((TIMING, method.configuration, method.name), protocol.timing_task, run)
