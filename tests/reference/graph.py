"""The k-nearest-neighbor graph on the rows of H."""

import numpy as np


def build_laplacian(H, n_neighbors=10):
    """Return D − W with W = E + Eᵀ, where E_ij = max(cos_ij, 0)³ / 2 for each neighbor j of i."""
    centered = H - H.mean(axis=0)
    normalized = centered / np.linalg.norm(centered, axis=1, keepdims=True)
    cosines = normalized @ normalized.T
    np.fill_diagonal(cosines, -2)
    ranks = np.argsort(np.argsort(-cosines, axis=1), axis=1)
    edge_weights = np.where(ranks < n_neighbors, np.maximum(cosines, 0) ** 3 / 2, 0)
    affinities = edge_weights + edge_weights.T
    return np.diag(affinities.sum(axis=1)) - affinities


def build_normalized_affinities(H):
    """Return D^(-1/2) W D^(-1/2)."""
    laplacian = build_laplacian(H)
    degrees = np.diag(laplacian)
    return np.eye(len(H)) - laplacian / np.sqrt(np.outer(degrees, degrees))


def propagate(affinities, values):
    """Apply four steps of F ← 0.3 F₀ + 0.7 · affinities · F to the centered `values` F₀."""
    initial = result = values - values.mean(axis=0)
    for _ in range(4):
        result = 0.3 * initial + 0.7 * affinities @ result
    return result + values.mean(axis=0)
