"""Public transfer-learning tasks, and seeded splits of the target into labeled and test rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.io import loadmat
from sklearn.datasets import load_svmlight_file

from benchmarks.common.data_files import DataDirectory, fetch_file

type FeatureMatrix = NDArray[np.float64] | sparse.csr_array


class Domain(NamedTuple):
    X: FeatureMatrix
    y: NDArray


@dataclass(frozen=True, eq=False)
class Task:
    name: str
    family: str
    source: Domain
    target: Domain
    is_regression: bool = False


def read_mat_variables(path: Path, names: tuple[str, ...] | None = None) -> dict[str, Any]:
    return loadmat(path, variable_names=names, spmatrix=False)


def _to_dense(array: FeatureMatrix) -> NDArray:
    return array.toarray() if sparse.issparse(array) else array


def _read_mat(
    path: Path,
    X_name: str,
    y_name: str,
    convert: Callable[[FeatureMatrix], FeatureMatrix] = _to_dense,
) -> Domain:
    variables = read_mat_variables(path, (X_name, y_name))
    X = convert(variables[X_name]).astype(np.float64)
    X = X if sparse.issparse(X) else np.ascontiguousarray(X)
    return Domain(X, _to_dense(variables[y_name]).ravel().astype(np.int64))


def _read_gas(path: Path) -> Domain:
    X, y = load_svmlight_file(path)
    return Domain(X.toarray(), y.astype(np.int64))


def _read_wine(path: Path) -> Domain:
    table = np.loadtxt(path, delimiter=";", skiprows=1)
    return Domain(table[:, :-1].copy(), table[:, -1].copy())


_read_digits = partial(_read_mat, convert=np.transpose)
_read_text = partial(_read_mat, convert=lambda columns: sparse.csr_array(columns.T))


class _DomainFile(NamedTuple):
    """The file that stores a domain, and its reader."""

    name: str
    file_name: str
    read: Callable[..., Domain]
    variable_names: tuple[str, ...] = ()

    def load(self, data_directory: DataDirectory) -> Domain:
        return self.read(fetch_file(self.file_name, data_directory), *self.variable_names)


def _list_both_directions(
    first: str, second: str, file_name: str, read: Callable[..., Domain], suffixes: tuple[str, str]
) -> list[tuple[_DomainFile, ...]]:
    """Return both (source, target) pairs of a file that stores two domains."""
    domains = [
        _DomainFile(name, file_name, read, (f"X{suffix}", f"Y{suffix}"))
        for name, suffix in zip((first, second), suffixes, strict=True)
    ]
    return list(permutations(domains))


_OFFICE = [
    _DomainFile(
        name[0].upper(), f"office_caltech_surf/{name}_SURF_L10.mat", _read_mat, ("fts", "labels")
    )
    for name in ("amazon", "Caltech10", "dslr", "webcam")
]
_GAS = [
    _DomainFile(f"batch{batch}", f"gas_drift/batch{batch}.dat", _read_gas)
    for batch in (1, 2, 3, 4, 6, 8)
]
_WINE = [
    _DomainFile(color, f"wine_quality/winequality-{color}.csv", _read_wine)
    for color in ("white", "red")
]
_PAPER_FAMILIES = {
    "USPS + MNIST": _list_both_directions(
        "USPS", "MNIST", "usps_mnist/USPS_vs_MNIST.mat", _read_digits, ("_src", "_tar")
    ),
    "MSRC + VOC": _list_both_directions(
        "MSRC", "VOC", "msrc_voc/MSRC_vs_VOC.mat", _read_mat, ("_src", "_tar")
    ),
    "Office + Caltech": list(permutations(_OFFICE, 2)),
    "Reuters": [
        pair
        for first, second in (("org", "people"), ("org", "place"), ("people", "place"))
        for pair in _list_both_directions(
            first, second, f"reuters/{first}_vs_{second}_1.mat", _read_text, ("s", "t")
        )
    ],
}
_OTHER_FAMILIES = {
    "Gas drift": [(_GAS[0], later) for later in _GAS[1:]],
    "Wine quality": list(permutations(_WINE)),
}
_TASKS = {
    f"{source.name}→{target.name}": (family, source, target)
    for family, pairs in (_PAPER_FAMILIES | _OTHER_FAMILIES).items()
    for source, target in pairs
}

FAMILY_BY_TASK = {name: family for name, (family, _, _) in _TASKS.items()}
PAPER_TASKS = tuple(name for name in _TASKS if FAMILY_BY_TASK[name] in _PAPER_FAMILIES)


def load_task(name: str, data_directory: DataDirectory = None) -> Task:
    """Load a key of FAMILY_BY_TASK, unscaled. Reuters is sparse, with labels −1 and +1."""
    if name not in _TASKS:
        raise ValueError(f"name must be one of {', '.join(_TASKS)}, got {name!r}")
    family, source, target = _TASKS[name]
    return Task(
        name, family, source.load(data_directory), target.load(data_directory), source in _WINE
    )


@dataclass(frozen=True, eq=False)
class Split:
    """A task whose target domain is partitioned into labeled rows and test rows."""

    task: Task
    seed: int
    is_labeled: NDArray[np.bool_]

    @property
    def source(self) -> Domain:
        return self.task.source

    @property
    def labeled(self) -> Domain:
        return Domain(*(array[self.is_labeled] for array in self.task.target))

    @property
    def test(self) -> Domain:
        return Domain(*(array[~self.is_labeled] for array in self.task.target))


def make_stratified_split(
    task: Task, seed: int, *, fraction: float = 0.2, count: int | None = None
) -> Split:
    """Label `count` rows of each target class or, without it, `fraction` of them and at least one.

    A regression task is one stratum. For one seed, a larger labeled set contains a smaller one.
    """
    if not 0 < fraction < 1:
        raise ValueError(f"fraction must be in (0, 1), got {fraction}")
    if count is not None and count < 1:
        raise ValueError(f"count must be at least 1, got {count}")
    rng = np.random.default_rng(seed)
    strata = np.zeros_like(task.target.y) if task.is_regression else task.target.y
    is_labeled = np.zeros(len(strata), dtype=bool)
    for label in np.unique(strata):
        indices = rng.permutation(np.flatnonzero(strata == label))
        labeled_count = count or max(1, round(fraction * len(indices)))
        if labeled_count > len(indices):
            raise ValueError(
                f"count must be at most {len(indices)}, the size of class {label} "
                f"in {task.name}, got {count}"
            )
        is_labeled[indices[:labeled_count]] = True
    return Split(task, seed, is_labeled)
