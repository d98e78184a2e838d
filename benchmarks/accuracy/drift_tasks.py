"""Recalibration tasks on real sensors, spectra, patients and images, with unscaled features."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from benchmarks.common.data_files import DataDirectory, fetch_file
from benchmarks.common.datasets import Domain, Task, load_task, read_mat_variables

MAX_TARGET_ROWS = 1500


def _make_task(
    name: str, family: str, source: Domain, target: Domain, *, is_regression: bool = False
) -> Task:
    y_dtype = np.float64 if is_regression else np.int64
    source, target = (
        Domain(np.asarray(X, np.float64), np.ravel(y).astype(y_dtype)) for X, y in (source, target)
    )
    indices = np.sort(np.random.default_rng(0).permutation(len(target.y))[:MAX_TARGET_ROWS])
    return Task(name, family, source, _select_rows(*target, indices), is_regression)


def _select_rows(X: ArrayLike, y: ArrayLike, selection: NDArray) -> Domain:
    return Domain(np.asarray(X)[selection], np.asarray(y)[selection])


def _load_common_tasks(data_directory: DataDirectory) -> Iterator[Task]:
    families = {
        "gas drift": [f"batch1→batch{batch}" for batch in (2, 3, 4, 6, 8)],
        "SURF images": ["A→C", "C→A", "C→W", "D→A", "D→W", "W→A"],
        "digits": ["USPS→MNIST", "MNIST→USPS"],
        "MSRC + VOC": ["MSRC→VOC", "VOC→MSRC"],
        "wine": ["red→white", "white→red"],
    }
    for family, names in families.items():
        for name in names:
            task = load_task(name, data_directory)
            yield _make_task(
                name, family, task.source, task.target, is_regression=task.is_regression
            )


def _load_sensor_boards(data_directory: DataDirectory) -> Iterator[Task]:
    table = pd.read_csv(fetch_file("twin_gas/features.csv", data_directory))
    X, boards = table.filter(regex=r"^s\d"), table["board"].to_numpy()
    for family, y, is_regression in (
        ("twin boards", pd.factorize(table["gas"], sort=True)[0], False),
        ("gas level", table["concentration_numeric"], True),
    ):
        for board in ("B2", "B3", "B4", "B5"):
            domains = (_select_rows(X, y, boards == name) for name in ("B1", board))
            yield _make_task(f"B1→{board}", family, *domains, is_regression=is_regression)


def _load_hospitals(data_directory: DataDirectory) -> Iterator[Task]:
    domains = {}
    for name in ("cleveland", "hungarian", "va"):
        path = fetch_file(f"heart/processed.{name}.data", data_directory)
        values = pd.read_csv(path, na_values=["?", -9]).to_numpy(float)
        X = values[:, :10]  # the other features are mostly missing
        domains[name] = _select_rows(X, values[:, 13] > 0, ~np.isnan(X).any(axis=1))
    for source, target in permutations(domains, 2):
        yield _make_task(f"{source}→{target}", "hospitals", domains[source], domains[target])


def _load_embeddings(data_directory: DataDirectory) -> Iterator[Task]:
    domains = {}
    for name in ("amazon", "webcam"):
        variables = read_mat_variables(fetch_file(f"office_googlenet/{name}.mat", data_directory))
        domains[name] = Domain(variables["fts"], variables["labels"])
    for source, target in permutations(domains):
        yield _make_task(f"{source}→{target}", "embeddings", domains[source], domains[target])


def _load_corn_spectra(data_directory: DataDirectory) -> Iterator[Task]:
    """Every spectrometer measured the same 80 samples, so the domains get disjoint halves."""
    variables = read_mat_variables(fetch_file("corn_nir/cornData.mat", data_directory))
    X_source, *other_spectra = variables["ftAll"].ravel()
    is_source = np.random.default_rng(1).permutation(len(X_source)) < len(X_source) // 2
    for output, y in enumerate(variables["Y"].T):
        for instrument, X in enumerate(other_spectra, 2):
            domains = _select_rows(X_source, y, is_source), _select_rows(X, y, ~is_source)
            name = f"property {output}, 1→{instrument}"
            yield _make_task(name, "corn spectra", *domains, is_regression=True)


def _load_air_quality(data_directory: DataDirectory) -> Iterator[Task]:
    path = fetch_file("air_quality/AirQualityUCI.csv", data_directory)
    table = pd.read_csv(path, na_values=[-200])
    table = table.filter(regex=r"^(Date|CO\(GT\)|PT08.*|T|RH|AH)$").dropna()
    months = pd.to_datetime(table.pop("Date"), dayfirst=True).dt.strftime("%Y-%m").to_numpy(str)
    y = table.pop("CO(GT)")
    source = _select_rows(table, y, months < "2004-06")
    for month in ("2004-07", "2004-10", "2004-12", "2005-02"):
        target = _select_rows(table, y, months == month)
        yield _make_task(f"spring→{month}", "air quality", source, target, is_regression=True)


def _load_schools(data_directory: DataDirectory) -> Iterator[Task]:
    variables = read_mat_variables(fetch_file("school/school.mat", data_directory))
    features, scores = variables["X"][0], variables["Y"][0]
    sizes = np.array(list(map(len, scores)))
    X, y, schools = np.vstack(features), np.vstack(scores), np.repeat(np.arange(len(sizes)), sizes)
    for school in np.argsort(sizes)[-4:]:
        domains = _select_rows(X, y, schools != school), _select_rows(X, y, schools == school)
        yield _make_task(f"others→{school}", "schools", *domains, is_regression=True)


def load_drift_tasks(data_directory: DataDirectory) -> Iterator[Task]:
    for load_tasks in (
        _load_sensor_boards,
        _load_hospitals,
        _load_embeddings,
        _load_corn_spectra,
        _load_air_quality,
        _load_schools,
        _load_common_tasks,
    ):
        yield from load_tasks(data_directory)
