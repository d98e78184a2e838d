"""Each closed-form method as a literal least-squares problem. A domain is a pair (H, Y)."""

from typing import NamedTuple

import numpy as np

from tests.reference.graph import build_laplacian


class OutputLayer(NamedTuple):
    weights: np.ndarray
    intercept: np.ndarray

    def predict(self, H):
        return H @ self.weights + self.intercept


def encode_labels(y, classes):
    """Return the one-versus-rest encoding, in ±1."""
    return np.where(np.asarray(y)[:, None] == classes, 1.0, -1.0)


def _solve_ridge(Q, T, alpha, intercept_column=None):
    """argmin ‖Qβ + intercept_column cᵀ − T‖² + alpha ‖β‖², without forming QᵀQ."""
    L = Q.shape[1]
    matrix = np.vstack([Q, np.sqrt(alpha) * np.eye(L)])
    if intercept_column is not None:
        matrix = np.column_stack([matrix, np.concatenate([intercept_column, np.zeros(L)])])
    solution = np.linalg.lstsq(matrix, np.vstack([T, np.zeros((L, T.shape[1]))]))[0]
    intercept = np.zeros(T.shape[1]) if intercept_column is None else solution[L]
    return OutputLayer(solution[:L], intercept)


def _compute_row_scales(sample_weight, n_rows):
    """Return √sample_weight as a column."""
    return np.sqrt(np.ones(n_rows) if sample_weight is None else sample_weight)[:, None]


def fit_elm(H, Y, alpha, fit_intercept, sample_weight=None):
    scales = _compute_row_scales(sample_weight, len(H))
    return _solve_ridge(scales * H, scales * Y, alpha, scales[:, 0] if fit_intercept else None)


def compute_loo_scores(H, Y, alpha, fit_intercept=True, sample_weight=None):
    """Return the leave-one-out predictions, by one refit per row."""
    sample_weight = np.ones(len(H)) if sample_weight is None else sample_weight
    models = (
        fit_elm(H[is_train], Y[is_train], alpha, fit_intercept, sample_weight[is_train])
        for is_train in ~np.eye(len(H), dtype=bool)
    )
    return np.array([model.predict(row) for model, row in zip(models, H, strict=True)])


def _build_alignment_matrix(beta, alignment):
    """Return ββᵀ for "paper", and the projection onto the columns of β for "projection"."""
    if alignment == "paper":
        return beta @ beta.T
    U, singular_values, _ = np.linalg.svd(beta, full_matrices=False)
    basis = U[:, singular_values > max(1e-9 * singular_values[0], 1e-12)]
    return basis @ basis.T


def fit_telm_owa(
    source,
    target,
    *,
    source_alpha,
    alpha,
    source_weight,
    alignment_weight,
    alignment,
    fit_intercept,
    is_classification,
    sample_weights=(None, None),
):
    """Solve with Q = [H_T; √λ H_S A; √γ (I − A)] and T = [Y_T; √λ Y_S; 0].

    λ is `source_weight` and γ is `alignment_weight`. `sample_weights` is (source, target).
    """
    (H_S, Y_S), (H_T, Y_T), (w_S, w_T) = source, target, sample_weights
    source_model = fit_elm(H_S, Y_S, source_alpha, fit_intercept, w_S)
    A = _build_alignment_matrix(source_model.weights, alignment)
    L, C = len(A), Y_S.shape[1]
    H_mean, Y_mean = (fit_intercept * np.average(M, axis=0, weights=w_S) for M in source)
    H_S, H_T, Y_S, Y_T = H_S - H_mean, H_T - H_mean, Y_S - Y_mean, Y_T - Y_mean
    source_scales = np.sqrt(source_weight) * _compute_row_scales(w_S, len(H_S))
    target_scales = _compute_row_scales(w_T, len(H_T))
    Q = np.vstack(
        [target_scales * H_T, source_scales * H_S @ A, np.sqrt(alignment_weight) * (np.eye(L) - A)]
    )
    T = np.vstack([target_scales * Y_T, source_scales * Y_S, np.zeros((L, C))])
    if not fit_intercept:
        return _solve_ridge(Q, T, alpha)

    # One more row adds a classifier's penalty (α + γ) ‖c‖² / s, for the total variance s of H_S.
    variance = np.average(H_S**2, axis=0, weights=w_S).sum()
    intercept_penalty = (
        (alpha + alignment_weight) / (variance if variance > 1e-20 else 1) * is_classification
    )
    intercept_column = np.concatenate(
        [target_scales[:, 0], np.zeros(len(H_S) + L), [np.sqrt(intercept_penalty)]]
    )
    beta, c = _solve_ridge(
        np.vstack([Q, np.zeros(L)]), np.vstack([T, np.zeros(C)]), alpha, intercept_column
    )
    return OutputLayer(beta, c + Y_mean - H_mean @ beta)


def fit_daelm_s(source, target, *, alpha, source_weight, fit_intercept):
    H, Y = (np.vstack(pair) for pair in zip(target, source, strict=True))
    sample_weight = np.repeat([1, source_weight], [len(target[0]), len(source[0])])
    return fit_elm(H, Y, alpha, fit_intercept, sample_weight)


def fit_daelm_t(
    source, target, H_unlabeled, *, source_alpha, alpha, unlabeled_weight, fit_intercept
):
    pseudo_labels = fit_elm(*source, source_alpha, fit_intercept).predict(H_unlabeled)
    return fit_daelm_s(
        (H_unlabeled, pseudo_labels),
        target,
        alpha=alpha,
        source_weight=unlabeled_weight,
        fit_intercept=fit_intercept,
    )


def fit_ss_elm(H, Y, H_unlabeled, *, alpha, graph_weight, fit_intercept):
    H_all = np.vstack([H, H_unlabeled])
    H_mean, Y_mean = fit_intercept * H.mean(axis=0), fit_intercept * Y.mean(axis=0)
    H, Y = H - H_mean, Y - Y_mean
    graph_penalty = graph_weight * H_all.T @ build_laplacian(H_all) @ H_all
    beta = np.linalg.solve(H.T @ H + graph_penalty + alpha * np.eye(H.shape[1]), H.T @ Y)
    return OutputLayer(beta, Y_mean - H_mean @ beta)
