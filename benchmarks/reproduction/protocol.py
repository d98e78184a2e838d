"""The scope of a run: the paper's experiment, or a smoke test that needs no data files."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn.datasets import load_digits

from benchmarks.common.data_files import DataDirectory
from benchmarks.common.datasets import FAMILY_BY_TASK, PAPER_TASKS, Domain, Task, load_task

SEARCH_SEED = 0


@dataclass(frozen=True)
class Protocol:
    name: str
    load: Callable[[str], Task]
    family_by_task: dict[str, str]
    timing_task: str
    study_tasks: tuple[str, ...]
    split_count: int
    study_split_count: int
    timing_repeats: int
    values_per_parameter: int | None = None


def make_paper_protocol(data_directory: DataDirectory) -> Protocol:
    return Protocol(
        "paper",
        partial(load_task, data_directory=data_directory),
        {name: FAMILY_BY_TASK[name] for name in PAPER_TASKS},
        timing_task="MNIST→USPS",
        study_tasks=("org→people", "MSRC→VOC", "MNIST→USPS", "A→D"),
        split_count=20,
        study_split_count=5,
        timing_repeats=3,
    )


def make_quick_protocol() -> Protocol:
    """Use scikit-learn's digits, with a target that is shifted by one pixel."""
    X, y = load_digits(return_X_y=True)
    X_shifted = np.roll(X[200:400], 1, axis=1)
    task = Task(
        "original→shifted", "Digits", Domain(X[:200], y[:200]), Domain(X_shifted, y[200:400])
    )
    return Protocol(
        "quick",
        lambda _: task,
        {task.name: task.family},
        timing_task=task.name,
        study_tasks=(task.name,),
        split_count=2,
        study_split_count=1,
        timing_repeats=1,
        values_per_parameter=2,
    )
