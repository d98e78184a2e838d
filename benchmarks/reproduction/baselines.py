"""The baselines that are not ELMs. Each predicts the labels of a split's test rows."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import cho_factor, cho_solve
from scipy.sparse.csgraph import laplacian
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import kneighbors_graph
from sklearn.svm import SVC, LinearSVC
from sklearn.utils.extmath import safe_sparse_dot

from benchmarks.common.datasets import FeatureMatrix, Split, Task
from benchmarks.reproduction import pooled, subspaces
from telm_owa import HiddenLayer

ARRLS_NEIGHBOR_COUNT = 10


def predict_1nn(
    get_features: Callable[..., FeatureMatrix], split: Split, **feature_params: float
) -> NDArray:
    return pooled.fit_and_predict(
        subspaces.make_1nn_classifier(), get_features(split, **feature_params), split
    )


def predict_linear_svm(
    get_features: Callable[..., FeatureMatrix],
    split: Split,
    C: float = 1.0,
    **feature_params: float,
) -> NDArray:
    return pooled.fit_and_predict(
        LinearSVC(C=C, random_state=split.seed), get_features(split, **feature_params), split
    )


@lru_cache(maxsize=1)
def _compute_arrls_terms(task: Task) -> tuple[NDArray, NDArray, NDArray]:
    """Return X such that XXᵀ is the linear kernel, X_SᵀX_S, and XᵀΛX for the graph Laplacian Λ."""
    X = pooled.normalize_rows(task)
    graph = kneighbors_graph(X, ARRLS_NEIGHBOR_COUNT, mode="distance", metric="cosine")
    graph.data = 1 - graph.data
    if sparse.issparse(X):
        # Text has more terms than rows, so coordinates in the row space are smaller.
        eigenvalues, eigenvectors = np.linalg.eigh(safe_sparse_dot(X, X.T, dense_output=True))
        X = eigenvectors * np.sqrt(eigenvalues.clip(0))
    source = X[pooled.get_source_mask(task)]
    return X, source.T @ source, X.T @ (laplacian(graph.maximum(graph.T), normed=True) @ X)


@lru_cache(maxsize=1)
def _compute_mean_differences(split: Split) -> NDArray:
    """Return XᵀE: the differences between the domains' means, overall and for each class."""
    labels = pooled.merge_pseudo_labels(
        split, predict_linear_svm(subspaces.get_normalized_features, split)
    )
    return _compute_arrls_terms(split.task)[0].T @ pooled.compute_mmd_factor(split.task, labels)


def predict_arrls(
    split: Split, alpha: float = 0.1, mmd_weight: float = 10.0, graph_weight: float = 1.0
) -> NDArray:
    """Fit Long et al. 2014 with a linear kernel: ridge regression plus MMD and graph penalties."""
    X, source_gram, graph_penalty = _compute_arrls_terms(split.task)
    is_training, labels = pooled.get_training_mask(split), pooled.get_training_labels(split)
    labeled = X[is_training & ~pooled.get_source_mask(split.task)]
    extra_rows = np.vstack([labeled, np.sqrt(mmd_weight) * _compute_mean_differences(split).T])
    system = source_gram + extra_rows.T @ extra_rows + graph_weight * graph_penalty
    system[np.diag_indices_from(system)] += alpha
    classes = np.unique(labels)
    coefficients = cho_solve(cho_factor(system), X[is_training].T @ (labels[:, None] == classes))
    return classes[(X[~is_training] @ coefficients).argmax(axis=1)]


@lru_cache(maxsize=1)
def _compute_augmented_kernel(task: Task, gamma: float) -> NDArray:
    """Daumé's augmentation doubles the kernel between rows of the same domain."""
    layer = HiddenLayer(scaling="auto", random_state=0).fit(*task.source)
    rows = layer.scale_input(pooled.stack_rows(task.source.X, task.target.X))
    is_source = pooled.get_source_mask(task)
    kernel = np.exp(-gamma * euclidean_distances(rows, squared=True))
    return kernel * (1 + (is_source[:, None] == is_source))


def predict_daume_svm(split: Split, C: float = 10.0, gamma: float = 1.0) -> NDArray:
    features = _compute_augmented_kernel(split.task, gamma)[:, pooled.get_training_mask(split)]
    return pooled.fit_and_predict(SVC(C=C, kernel="precomputed"), features, split)
