"""Samples each case's shape, and builds its problem and its job."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from benchmarks.common.harness import Job
from benchmarks.common.kernel_jobs import KERNELS, make_kernel_job
from benchmarks.common.workloads import WORKLOADS, Problem, Shape, make_problem, sample_layer
from benchmarks.sweep.cases import CASES

type TextDomain = tuple[Any, NDArray]  # a sparse X, and y

CASE_NAMES = (*CASES, *KERNELS)
SIZES = {
    "small": WORKLOADS["small"],
    "medium": WORKLOADS["paper"],
    "large": WORKLOADS["paper"]._replace(n_source=20000, n_target=3600),
}
# A case and a size seed their shape by name, or by this key. The shapes in results/sweep.json
# depend on the keys.
_SEED_KEYS = {
    "medium": "usual",
    "large": "tenfold",
    "adapt, unlabeled rows": "adapt, unlabelled rows",
}


@cache
def _load_text_domains(data_directory: Path | None, quick: bool) -> tuple[TextDomain, TextDomain]:
    """Return two Reuters domains or, for a smoke test that needs no data, random sparse rows."""
    if quick:
        X = sparse.random_array((60, 300), density=0.05, format="csr", rng=0)
        return ((X, np.arange(60) % 2),) * 2
    from benchmarks.common.datasets import load_task  # slow to import, and few cases need it

    task = load_task("org→people", data_directory)
    return task.source, task.target


def _make_text_problem(shape: Shape, source: TextDomain, target: TextDomain) -> Problem:
    rng = np.random.default_rng(shape)

    def resample_rows(X: Any, y: NDArray, n_rows: int) -> TextDomain:
        indices = np.resize(rng.permutation(len(y)), n_rows)
        return X[indices] / np.sqrt(X.power(2).sum() / len(y)), y[indices]

    return Problem(
        *resample_rows(*source, shape.n_source),
        *resample_rows(*target, shape.n_target),
        resample_rows(*target, shape.n_source)[0],
        *sample_layer(rng, shape.n_features, shape.n_hidden),
    )


def sample_shape(
    name: str, size: str, seed: int, data_directory: Path | None, quick: bool
) -> Shape:
    # Seeded per case, so that a partial run uses the same shapes as a full run.
    seed_key = "".join(_SEED_KEYS.get(key, key) for key in (name, size))
    shape = SIZES[size].perturb_sizes(np.random.default_rng([seed, *seed_key.encode()]), 0.5, 1.1)
    if quick:
        shape = shape.shrink_sizes()
    if name in KERNELS:
        return shape
    if CASES[name].uses_text:
        (X, _), _ = _load_text_domains(data_directory, quick)
        return shape._replace(n_features=X.shape[1], n_classes=2)
    if n_classes := CASES[name].n_classes:
        return shape._replace(
            n_source=max(shape.n_source, 2 * n_classes),
            n_target=max(shape.n_target, n_classes),
            n_classes=n_classes,
        )
    return shape


def make_job(
    name: str, shape: Shape, data_directory: Path | None, quick: bool, *, is_baseline: bool
) -> Job:
    if name in KERNELS:
        return make_kernel_job(name, np.float64, shape, is_baseline=is_baseline)
    case = CASES[name]
    if case.uses_text:
        problem = _make_text_problem(shape, *_load_text_domains(data_directory, quick))
    else:
        is_prediction = name.startswith(("predict", "decision"))
        n_test = shape.n_source if is_prediction else min(4 * shape.n_target, 2000)
        problem = case.convert_problem(make_problem(shape, n_test=n_test))
    return Job((case.prepare_baseline if is_baseline else case.prepare_library)(problem))
