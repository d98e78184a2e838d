"""The three building blocks of an ELM, as functions of NumPy arrays.

They compute in float32 if their main input is float32 and in float64 otherwise, release the GIL,
never change their arguments, and do not import scikit-learn.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._native import core
from ._validation import arrays as _arrays
from ._validation import parameters as _parameters

__all__ = ["cholesky_solve", "gram", "hidden_output"]


def _get_compute_dtype(array: NDArray[Any]) -> type[np.floating[Any]]:
    return np.float32 if array.dtype.kind == "f" and array.itemsize == 4 else np.float64


def hidden_output(
    X: ArrayLike,
    W: ArrayLike,
    b: ArrayLike,
    activation: str = "sigmoid",
    *,
    n_threads: int | None = None,
) -> NDArray[np.floating[Any]]:
    """Compute ``activation(X @ W + b)``.

    Parameters
    ----------
    X : array-like of shape (N, d)
    W : array-like of shape (d, L)
    b : array-like of shape (L,)
    activation : {"sigmoid", "tanh", "relu"}, default="sigmoid"
    n_threads : int, optional
        The default honors ``OMP_NUM_THREADS``, threadpoolctl, affinity and container quotas.

    Returns
    -------
    ndarray of shape (N, L), in the dtype of ``X``
    """
    X = _arrays.validate_real_array("X", X, (2,))
    W = _arrays.validate_real_array("W", W, (2,))
    b = _arrays.validate_real_array("b", b, (1,))
    _parameters.check_option("activation", activation, _parameters.ACTIVATIONS)
    if W.shape != (X.shape[1], len(b)):
        raise ValueError(f"W has shape {W.shape}, but X and b require {(X.shape[1], len(b))}")
    n_threads = _parameters.validate_n_threads(n_threads)
    W = np.ascontiguousarray(_arrays.ensure_aligned(W, _get_compute_dtype(W)))
    X = X if X.itemsize <= 8 else X.astype(np.float64)
    try:
        return core.compute_hidden_output(X, W, b, activation, n_threads)
    except ValueError:
        # Scanned only on failure, to name the argument at no cost to valid input.
        _arrays.check_finite("W", W)
        _arrays.check_finite("b", b)
        raise


def gram(
    H: ArrayLike, form: str = "primal", *, n_threads: int | None = None
) -> NDArray[np.floating[Any]]:
    """Compute ``H.T @ H``, or ``H @ H.T``.

    Parameters
    ----------
    H : array-like of shape (N, L)
    form : {"primal", "dual"}, default="primal"
        "primal" gives the L×L matrix and "dual" the N×N one.
    n_threads : int, optional

    Returns
    -------
    ndarray
        Both triangles, exactly symmetric, in the dtype of ``H``.
    """
    H = _arrays.validate_real_array("H", H, (2,))
    _parameters.check_option("form", form, ("primal", "dual"))
    H = _arrays.ensure_aligned(H, _get_compute_dtype(H))
    return core.compute_gram(H, form == "dual", _parameters.validate_n_threads(n_threads))


def cholesky_solve(
    G: ArrayLike, R: ArrayLike, alpha: float = 0.0, *, n_threads: int | None = None
) -> NDArray[np.floating[Any]]:
    """Solve ``(G + alpha * I) @ Z = R``.

    Parameters
    ----------
    G : array-like of shape (n, n)
        Symmetric, with both triangles filled.
    R : array-like of shape (n,) or (n, k)
    alpha : float, default=0.0
    n_threads : int, optional

    Returns
    -------
    ndarray
        Of the shape of ``R``, in the dtype of ``G``.

    Raises
    ------
    numpy.linalg.LinAlgError
        If ``G + alpha * I`` is not positive definite.
    """
    G = _arrays.validate_real_array("G", G, (2,))
    R = _arrays.validate_real_array("R", R, (1, 2))
    if G.shape != (len(R), len(R)):
        raise ValueError(f"G must be square with as many rows as R, got {G.shape} and {R.shape}")
    dtype = _get_compute_dtype(G)
    solution = core.solve_cholesky(
        _arrays.ensure_aligned(G, dtype),
        _arrays.ensure_aligned(R, dtype).reshape(len(R), -1),
        _parameters.validate_nonnegative_float("alpha", alpha),
        _parameters.validate_n_threads(n_threads),
    )
    return solution.reshape(R.shape)
