"""The features that the two-stage baselines classify: normalized rows, TCA and JDA.

TCA (Pan et al. 2011) and JDA (Long et al. 2013) are one linear eigenproblem with different MMD
matrices. skada has no JDA, and its TCA decomposes an N×N matrix in full for every fit.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import eigh
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

from benchmarks.common.datasets import FeatureMatrix, Split, Task
from benchmarks.reproduction import pooled

PRINCIPAL_COMPONENT_COUNT = 256
MAX_JDA_ITERATIONS = 10


def make_1nn_classifier() -> KNeighborsClassifier:
    return KNeighborsClassifier(n_neighbors=1, algorithm="brute")


@lru_cache(maxsize=1)
def _compute_principal_components(task: Task) -> NDArray:
    rows = pooled.normalize_rows(task)
    return PCA(min(PRINCIPAL_COMPONENT_COUNT, *rows.shape), random_state=0).fit_transform(rows)


def _embed_rows(task: Task, labels: NDArray | None, dimension: int, alpha: float) -> NDArray:
    """Project on the directions v that maximize vᵀXᵀXv / (‖EᵀXv‖² + alpha ‖v‖²)."""
    X = _compute_principal_components(task)
    mean_differences = X.T @ pooled.compute_mmd_factor(task, labels)
    scatter = np.diag(np.square(X).sum(axis=0))
    _, directions = eigh(
        scatter, mean_differences @ mean_differences.T + alpha * np.eye(len(mean_differences))
    )
    return normalize(X @ normalize(directions[:, -dimension:], axis=0))


def get_normalized_features(split: Split) -> FeatureMatrix:
    return pooled.normalize_rows(split.task)


def compute_tca_features(split: Split, dimension: int = 100, alpha: float = 1.0) -> NDArray:
    return _embed_rows(split.task, None, dimension, alpha)


@lru_cache(maxsize=64)  # holds every split and grid point, which 1NN and SVM share
def compute_jda_features(split: Split, dimension: int = 100, alpha: float = 1.0) -> NDArray:
    """Start from TCA, then match each class too, using 1NN's pseudo-labels."""
    features, previous_labels = compute_tca_features(split, dimension, alpha), None
    for _ in range(MAX_JDA_ITERATIONS - 1):
        labels = pooled.merge_pseudo_labels(
            split, pooled.fit_and_predict(make_1nn_classifier(), features, split)
        )
        if np.array_equal(labels, previous_labels):
            break
        features, previous_labels = _embed_rows(split.task, labels, dimension, alpha), labels
    return features
