"""Seeded synthetic data."""

from typing import NamedTuple

import numpy as np
from sklearn.base import is_classifier

from telm_owa import stack_domains


class Problem(NamedTuple):
    """A source set, a labeled target set, and a test set from the target domain."""

    X_source: np.ndarray
    y_source: np.ndarray
    X_target: np.ndarray
    y_target: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray

    @property
    def source(self):
        return self.X_source, self.y_source

    @property
    def target(self):
        return self.X_target, self.y_target

    @property
    def test(self):
        return self.X_test, self.y_test

    def stack(self, unlabeled=None):
        """Return X, y and sample_domain for the source, target and `unlabeled` rows."""
        return stack_domains(self.source, self.target, unlabeled)

    def fit(self, model, unlabeled=None, **fit_parameters):
        X, y, sample_domain = self.stack(unlabeled)
        return model.fit(X, y, sample_domain=sample_domain, **fit_parameters)

    def map_features(self, function):
        return self._replace(
            X_source=function(self.X_source),
            X_target=function(self.X_target),
            X_test=function(self.X_test),
        )

    def map_labels(self, function):
        return self._replace(
            y_source=function(self.y_source),
            y_target=function(self.y_target),
            y_test=function(self.y_test),
        )

    def add_drift(self, offset=0.0, gain=1.0):
        """Return the problem with x replaced by gain · x + offset in the target domain."""
        return self._replace(
            X_target=gain * self.X_target + offset, X_test=gain * self.X_test + offset
        )

    def drop_source_class(self, label):
        X, y = drop_class(*self.source, label)
        return self._replace(X_source=X, y_source=y)


def drop_class(X, y, label):
    return X[y != label], y[y != label]


def make_classification_problem(
    n_source=150, n_target=18, n_test=90, *, n_features=8, n_classes=3, noise=0.8, seed=0
):
    """Gaussian classes whose means are shifted in the target. Row i has class i % n_classes."""
    rng = np.random.default_rng(seed)
    source_means = rng.normal(size=(n_classes, n_features))
    target_means = source_means + 0.4 * rng.normal(size=source_means.shape) + 0.5
    arrays = []
    for means, n_rows in (
        (source_means, n_source),
        (target_means, n_target),
        (target_means, n_test),
    ):
        y = np.arange(n_rows) % n_classes
        arrays += [means[y] + noise * rng.normal(size=(n_rows, n_features)), y]
    return Problem(*arrays)


def make_regression_problem(
    n_source=150, n_target=18, n_test=90, *, n_features=4, n_outputs=2, seed=0
):
    """Y = gain · sin(XW) + offset + noise, with another gain and offset in the target."""
    rng = np.random.default_rng(seed)
    W = rng.normal(size=(n_features, n_outputs)) / np.sqrt(n_features)
    arrays = []
    for gain, offset, n_rows in ((1, 0, n_source), (1.3, 0.7, n_target), (1.3, 0.7, n_test)):
        X = rng.normal(size=(n_rows, n_features))
        arrays += [X, gain * np.sin(X @ W) + offset + rng.normal(0, 0.05, (n_rows, n_outputs))]
    return Problem(*arrays)


def make_linear_problem(n_target, seed=0):
    """y = Xw / ‖w‖ + noise, with the same w in both domains."""
    rng = np.random.default_rng(seed)
    coefficients, arrays = rng.normal(size=8), []
    for n_rows in (600, n_target, 400):
        X = rng.normal(size=(n_rows, 8))
        arrays += [X, rng.normal(X @ coefficients / np.linalg.norm(coefficients), 0.1)]
    return Problem(*arrays)


def make_problem_for(model, *row_counts, **options):
    make_problem = make_classification_problem if is_classifier(model) else make_regression_problem
    return make_problem(*row_counts, **options)


def make_dataset(n_rows, n_features=6, seed=0):
    """Return X, labels y of three classes, and two regression outputs Y, all of one domain."""
    X = np.random.default_rng(seed).normal(size=(n_rows, n_features))
    return X, X[:, :3].argmax(axis=1), np.column_stack([np.sin(X[:, 0]), X[:, 1] + X[:, 2]])


def split_source(problem):
    """Return X and y of the source's first half, then of its second half."""
    X_halves, y_halves = np.split(problem.X_source, 2), np.split(problem.y_source, 2)
    return X_halves[0], y_halves[0], X_halves[1], y_halves[1]


def make_grouped_problem(group_count, rows_per_group, seed=0):
    """Return X, y and groups. Columns 2 to 5 identify a group, whose offset of y is random."""
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.arange(group_count * rows_per_group) % group_count)
    signatures, offsets = rng.normal(size=(group_count, 4)), rng.normal(size=group_count)
    signal = rng.normal(size=(len(groups), 2))
    X = np.c_[signal, rng.normal(signatures[groups], 0.05)]
    return X, rng.normal(signal @ [1, 0.5] + offsets[groups], 0.1), groups
