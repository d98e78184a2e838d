"""The two NumPy baselines, literal and tuned, that the speed targets are ratios against.

Both return the output weights of TELM-OWA as the paper states it: sigmoid layer, no intercept and
A = beta_S beta_S^T. Y has one column per output.

The tuned baseline sends every large product to SciPy's BLAS. NumPy and SciPy each ship an OpenBLAS
with its own spinning thread pool, and alternating between them about halves the speed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import blas, lapack

type Array = NDArray[np.floating]


class SourceStatistics(NamedTuple):
    """Everything that adaptation needs from the source, whose scores are F = H_S beta_S."""

    output_weights: Array  # beta_S
    score_gram: Array  # F^T F
    cross_moment: Array  # F^T Y_S


def fit_literal(
    X_source: Array, Y_source: Array, X_target: Array, Y_target: Array, W: Array, b: Array,
    source_alpha: float, alpha: float, source_weight: float, alignment_weight: float,
) -> Array:  # fmt: skip
    """Transcribe the paper's Algorithm 1 line by line."""
    Hs, Ht = (1 / (1 + np.exp(-(X @ W + b))) for X in (X_source, X_target))
    identity = np.eye(W.shape[1])
    if len(Hs) >= len(identity):
        beta_s = np.linalg.solve(Hs.T @ Hs + source_alpha * identity, Hs.T @ Y_source)
    else:
        beta_s = Hs.T @ np.linalg.solve(Hs @ Hs.T + source_alpha * np.eye(len(Hs)), Y_source)
    A = beta_s @ beta_s.T
    Q = np.vstack([Ht, source_weight**0.5 * Hs @ A, alignment_weight**0.5 * (identity - A)])
    T = np.vstack([Y_target, source_weight**0.5 * Y_source, np.zeros_like(beta_s)])
    return np.linalg.solve(Q.T @ Q + alpha * identity, Q.T @ T)


def matmul(A: Array, B: Array) -> Array:
    """Compute A @ B on SciPy's BLAS, without copying an operand in either C or Fortran order."""
    gemm = blas.dgemm if A.dtype == np.float64 else blas.sgemm
    trans_a, trans_b = not A.flags.c_contiguous, not B.flags.c_contiguous
    return gemm(1, B if trans_b else B.T, A if trans_a else A.T, trans_a=trans_b, trans_b=trans_a).T


def compute_gram(H: Array, dual: bool = False) -> Array:
    """Return the lower triangle of H H^T if `dual`, and of H^T H otherwise."""
    syrk = blas.dsyrk if H.dtype == np.float64 else blas.ssyrk
    return syrk(1, H.T, trans=dual, lower=True)


def solve_cholesky(G: Array, R: Array, alpha: float) -> Array:
    """Return (G + alpha I)^-1 R. This overwrites G, which must be in Fortran order."""
    posv = lapack.dposv if G.dtype == np.float64 else lapack.sposv
    G.T.flat[:: len(G) + 1] += alpha
    _, solution, info = posv(G, R, lower=True, overwrite_a=True)
    if info:
        raise np.linalg.LinAlgError(f"G + {alpha} I is not positive definite in {G.dtype}")
    return solution


def apply_sigmoid(H: Array, b: Array) -> Array:
    """Overwrite H with sigmoid(H + b) = (1 + tanh((H + b) / 2)) / 2, in cache-sized blocks."""
    block_rows = max(1, 65536 // H.shape[1])
    for start in range(0, len(H), block_rows):
        block = H[start : start + block_rows]
        block += b
        block *= 0.5
        np.tanh(block, out=block)
        block += 1
        block *= 0.5
    return H


def compute_hidden(X: Array, W: Array, b: Array) -> Array:
    return apply_sigmoid(matmul(X, W), b)


def solve_ridge(H: Array, Y: Array, alpha: float) -> Array:
    if len(H) >= H.shape[1]:
        return solve_cholesky(compute_gram(H), matmul(H.T, Y), alpha)
    return matmul(H.T, solve_cholesky(compute_gram(H, dual=True), Y, alpha))


def fit_source(H: Array, Y: Array, source_alpha: float) -> SourceStatistics:
    output_weights = solve_ridge(H, Y, source_alpha)
    scores = matmul(H, output_weights)
    return SourceStatistics(output_weights, matmul(scores.T, scores), matmul(scores.T, Y))


def fit_target(
    source: SourceStatistics, H: Array, Y: Array,
    alpha: float, source_weight: float, alignment_weight: float,
    solve: Callable[..., Array] = np.linalg.solve, multiply: Callable[..., Array] = np.matmul,
) -> Array:  # fmt: skip
    """Solve (M + B K B^T) beta = H^T Y + source_weight B F^T Y_S by the Woodbury identity.

    B is beta_S, M = H^T H + (alpha + alignment_weight) I, and K is C x C. `solve` and `multiply`
    handle the C x C steps.
    """
    B = source.output_weights
    n_hidden, n_outputs = B.shape
    l2_penalty, R = alpha + alignment_weight, np.hstack([B, matmul(H.T, Y)])
    if len(H) >= n_hidden:
        Z = solve_cholesky(compute_gram(H), R, l2_penalty)  # M^-1 R
    else:
        dual_coef = solve_cholesky(compute_gram(H, dual=True), matmul(H, R), l2_penalty)
        Z = (R - matmul(H.T, dual_coef)) / l2_penalty

    identity = np.eye(n_outputs, dtype=B.dtype)
    K = source_weight * source.score_gram + alignment_weight * (matmul(B.T, B) - 2 * identity)
    KBZ = multiply(K, matmul(B.T, Z))
    rhs = source_weight * source.cross_moment - KBZ[:, n_outputs:]
    coefficients = solve(identity + KBZ[:, :n_outputs], rhs)
    return Z[:, n_outputs:] + matmul(Z[:, :n_outputs], coefficients)


def fit_tuned(
    X_source: Array, Y_source: Array, X_target: Array, Y_target: Array, W: Array, b: Array,
    source_alpha: float, alpha: float, source_weight: float, alignment_weight: float,
) -> Array:  # fmt: skip
    """Compute the result of `fit_literal` by low-rank algebra and BLAS, in the inputs' dtype."""
    source = fit_source(compute_hidden(X_source, W, b), Y_source, source_alpha)
    H = compute_hidden(X_target, W, b)
    return fit_target(source, H, Y_target, alpha, source_weight, alignment_weight)


def compute_scores(X: Array, W: Array, b: Array, beta: Array) -> Array:
    """Compute sigmoid(X W + b) beta in blocks, with one reused buffer and only NumPy's BLAS."""
    if len(X) == 1:
        return (0.5 * np.tanh(0.5 * (X @ W + b)) + 0.5) @ beta
    block_rows = min(len(X), 1024)
    buffer = np.empty((block_rows, W.shape[1]), X.dtype)
    scores = np.empty((len(X), beta.shape[1]), X.dtype)
    for start in range(0, len(X), block_rows):
        block = X[start : start + block_rows]
        H = apply_sigmoid(np.matmul(block, W, out=buffer[: len(block)]), b)
        np.matmul(H, beta, out=scores[start : start + block_rows])
    return scores
