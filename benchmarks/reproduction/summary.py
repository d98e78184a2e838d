"""The records as arrays, for the page's tables, charts and outcomes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.reproduction.experiments import ACCURACY, STUDY, TIMING
from benchmarks.reproduction.methods import METHOD_NAMES
from benchmarks.reproduction.protocol import Protocol
from benchmarks.reproduction.results import Record, Results


@dataclass(frozen=True)
class Summary:
    protocol: Protocol
    results: Results

    @property
    def tasks(self) -> list[str]:
        return list(self.protocol.family_by_task)

    @property
    def families(self) -> dict[str, list[int]]:
        """Each family's indices in `tasks`."""
        indices: dict[str, list[int]] = {}
        for index, family in enumerate(self.protocol.family_by_task.values()):
            indices.setdefault(family, []).append(index)
        return indices

    def get_accuracies(self, configuration: str) -> dict[str, NDArray]:
        """Return a tasks × splits array for each method that has finished every task."""
        records = {
            name: [self.results.get((ACCURACY, configuration, name, task)) for task in self.tasks]
            for name in METHOD_NAMES
        }
        return {
            name: np.array([record["accuracy"] for record in row])
            for name, row in records.items()
            if all(row)
        }

    def get_timings(self, configuration: str) -> dict[str, Record]:
        records = {name: self.results.get((TIMING, configuration, name)) for name in METHOD_NAMES}
        return {name: record for name, record in records.items() if record}

    def get_seconds(self, configuration: str) -> dict[str, float]:
        return {
            name: np.median(record["seconds"])
            for name, record in self.get_timings(configuration).items()
        }

    def get_curves(self, parameter: str) -> dict[str, tuple[list[float], NDArray]]:
        """For each task of the study, return the parameter's values and their mean accuracies."""
        tasks = self.protocol.study_tasks
        records = {task: self.results.get((STUDY, parameter, task)) for task in tasks}
        return {
            task: (record["values"], np.mean(record["accuracy"], axis=1))
            for task, record in records.items()
            if record
        }
