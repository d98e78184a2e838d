"""Seeded synthetic transfer problems for the timing benchmarks."""

from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

import telm_owa

PARAMETERS = {"source_alpha": 1.0, "alpha": 1.0, "source_weight": 1.0, "alignment_weight": 1.0}
LATENT_FACTOR_COUNT = 16
TEST_ROW_COUNT = 500


class Shape(NamedTuple):
    n_source: int
    n_target: int
    n_features: int
    n_hidden: int
    n_classes: int

    def __str__(self) -> str:
        return ", ".join(map(str, self))

    def perturb_sizes(self, rng: np.random.Generator, low: float = 0.6, high: float = 1.3) -> Self:
        """Multiply each size by a factor from U(low, high), so that few are round numbers."""
        sizes = np.multiply(self, rng.uniform(low, high, len(self)))
        return self._make(max(3, round(size)) for size in sizes)

    def shrink_sizes(self) -> Self:
        """Return the shape for a smoke test."""
        *sizes, n_classes = self
        return self._make([*(round(4 * size**0.4) for size in sizes), min(n_classes, 4)])


WORKLOADS = {
    "small": Shape(300, 30, 20, 128, 3),
    "paper": Shape(2000, 360, 256, 2048, 10),
    "wide": Shape(1000, 200, 800, 4096, 10),
    "tall": Shape(50000, 500, 128, 2048, 10),
}
_rng = np.random.default_rng(0)
SHAPES = WORKLOADS | {
    "like-small": WORKLOADS["small"].perturb_sizes(_rng),
    "like-paper": WORKLOADS["paper"].perturb_sizes(_rng),
    "like-wide": WORKLOADS["wide"].perturb_sizes(_rng),
    "like-tall": WORKLOADS["tall"]._replace(n_source=15000).perturb_sizes(_rng),
}


class Problem(NamedTuple):
    X_source: NDArray
    y_source: NDArray
    X_target: NDArray
    y_target: NDArray
    X_test: NDArray
    W: NDArray
    b: NDArray

    @property
    def source(self) -> tuple[NDArray, NDArray]:
        return self.X_source, self.y_source

    @property
    def target(self) -> tuple[NDArray, NDArray]:
        return self.X_target, self.y_target

    def encode_labels(self, y: NDArray) -> NDArray:
        """Return one column of ±1 for each class."""
        return np.where(y[:, None] == np.unique(self.y_source), 1, -1).astype(self.W.dtype)

    def build_baseline_arguments(self) -> tuple[NDArray, ...]:
        Y_source, Y_target = map(self.encode_labels, (self.y_source, self.y_target))
        return self.X_source, Y_source, self.X_target, Y_target, self.W, self.b


def sample_layer(
    rng: np.random.Generator, n_features: int, n_hidden: int
) -> tuple[NDArray, NDArray]:
    return rng.normal(0, 2, (n_features, n_hidden)), rng.standard_normal(n_hidden)


def make_problem(
    shape: Shape, dtype: DTypeLike = np.float64, n_test: int = TEST_ROW_COUNT
) -> Problem:
    """Rows are a class mean plus latent factors plus noise. The target shifts every class mean."""
    rng, n_features = np.random.default_rng(shape), shape.n_features
    W, b = sample_layer(rng, n_features, shape.n_hidden)
    source_means, shifts = rng.standard_normal((2, shape.n_classes, n_features))
    target_means = source_means + 0.7 * shifts
    loadings = rng.normal(0, LATENT_FACTOR_COUNT**-0.5, (LATENT_FACTOR_COUNT, n_features))

    def sample_rows(n_rows: int, class_means: NDArray) -> tuple[NDArray, NDArray]:
        y = rng.permutation(n_rows) % shape.n_classes
        X = rng.standard_normal((n_rows, n_features))
        X += rng.standard_normal((n_rows, LATENT_FACTOR_COUNT)) @ loadings + 0.5 * class_means[y]
        X *= np.sqrt(n_rows) / np.linalg.norm(X)
        return X.astype(dtype, copy=False), y

    source = sample_rows(shape.n_source, source_means)
    target = sample_rows(shape.n_target, target_means)
    X_test, _ = sample_rows(n_test, target_means)
    return Problem(*source, *target, X_test, W.astype(dtype), b.astype(dtype))


def prepare_stacked_fit(
    model: Any, problem: Problem, unlabeled: NDArray | None = None
) -> Callable[[], Any]:
    """Return a call that fits `model` on both domains. Stacking them is not part of that call."""
    X, y, sample_domain = telm_owa.stack_domains(
        source=problem.source, target=problem.target, unlabeled=unlabeled
    )
    return lambda: model.fit(X, y, sample_domain=sample_domain)
