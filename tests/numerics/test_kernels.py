"""The public functions of `telm_owa.kernels`."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from telm_owa.kernels import cholesky_solve, gram, hidden_output
from tests.reference.hidden_layer import ACTIVATIONS
from tests.support.arrays import LAYOUTS
from tests.support.assertions import assert_close
from tests.support.markers import parametrize_form

pytestmark = pytest.mark.usefixtures("large_input_paths")
TOLERANCES = {np.float32: 2e-5, np.float64: 1e-13}
SHAPES = [(1, 1), (1, 129), (127, 1), (127, 128), (128, 129), (129, 127), (530, 301)]
parametrize_dtype = pytest.mark.parametrize("dtype", TOLERANCES)


def draw_normal(*shape, dtype=np.float64):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def make_spd_matrix(n, dtype=np.float64):
    return (np.cov(draw_normal(n, 3 * n + 1)).reshape(n, n) + np.eye(n)).astype(dtype)


@parametrize_dtype
@pytest.mark.parametrize("activation", ACTIVATIONS)
@pytest.mark.parametrize(("n_rows", "n_hidden"), SHAPES)
def test_hidden_output_matches_numpy(n_rows, n_hidden, activation, dtype):
    X = draw_normal(n_rows, 13, dtype=dtype)
    W = draw_normal(13, n_hidden, dtype=dtype)
    b = draw_normal(n_hidden, dtype=dtype)
    H = hidden_output(X, W, b, activation)
    assert H.dtype == dtype
    assert_close(H, ACTIVATIONS[activation](X.astype(float) @ W + b), TOLERANCES[dtype])


@parametrize_dtype
@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_activations_are_accurate_over_full_range(activation, dtype):
    magnitudes = np.concatenate([[0], np.logspace(-20, 30, 200), np.linspace(0, 800, 801)])
    z = np.concatenate([magnitudes, -magnitudes]).astype(dtype)[:, None]
    H = hidden_output(z, [[1.0]], [0.0], activation)
    tolerance = 4 * np.finfo(dtype).eps
    np.testing.assert_allclose(H, ACTIVATIONS[activation](z.astype(float)), tolerance, tolerance)


@parametrize_dtype
@parametrize_form
@pytest.mark.parametrize("shape", SHAPES)
def test_gram_matches_numpy(shape, form, dtype):
    H = draw_normal(*shape, dtype=dtype)
    G, H64 = gram(H, form), H.astype(float)
    assert G.dtype == dtype
    assert_array_equal(G, G.T)
    assert_close(G, H64.T @ H64 if form == "primal" else H64 @ H64.T, TOLERANCES[dtype])


@parametrize_dtype
@pytest.mark.parametrize("trailing_shape", [(), (1,), (7,), (130,)])
@pytest.mark.parametrize("n", [1, 127, 128, 129, 301])
def test_cholesky_solve_matches_numpy(n, trailing_shape, dtype):
    G, R = make_spd_matrix(n, dtype), draw_normal(n, *trailing_shape, dtype=dtype)
    Z = cholesky_solve(G, R, 0.5)
    assert Z.dtype == dtype
    assert_close(Z, np.linalg.solve(G + 0.5 * np.eye(n), R), TOLERANCES[dtype])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("kernel", "arguments"),
    [
        (hidden_output, (draw_normal(33, 5), draw_normal(5, 17), draw_normal(17))),
        (gram, (draw_normal(33, 17),)),
        (cholesky_solve, (make_spd_matrix(17), draw_normal(17, 3))),
    ],
)
def test_kernels_accept_every_layout_without_modifying_it(kernel, arguments, layout):
    converted = [LAYOUTS[layout](argument.copy()) for argument in arguments]
    assert_close(kernel(*converted), kernel(*[argument.copy() for argument in arguments]), 1e-13)
    for after, before in zip(converted, arguments, strict=True):
        assert_array_equal(after, before)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.longdouble])
def test_other_dtypes_are_computed_in_float64(dtype):
    X = np.eye(3)
    for result in (
        gram(X.astype(dtype)),
        cholesky_solve(X.astype(dtype), X.astype(dtype)),
        hidden_output(X.astype(dtype), X.astype(dtype), np.zeros(3, dtype), "relu"),
    ):
        assert_array_equal(result, X, strict=True)


@pytest.mark.parametrize("index", [0, 150, 199])
def test_cholesky_solve_raises_linalg_error_for_indefinite_matrix(index):
    G = make_spd_matrix(200)
    G[index, index] = -1
    with pytest.raises(np.linalg.LinAlgError, match="positive definite"):
        cholesky_solve(G, np.ones(200))


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("index", [0, 1, -1])
@pytest.mark.parametrize(
    ("kernel", "name"),
    [(hidden_output, name) for name in "XWb"]
    + [(gram, "H")]
    + [(cholesky_solve, name) for name in "GR"],
)
def test_kernels_raise_value_error_naming_non_finite_argument(kernel, name, index, value):
    arguments = {
        hidden_output: {"X": draw_normal(9, 3), "W": draw_normal(3, 5), "b": draw_normal(5)},
        gram: {"H": draw_normal(9, 3)},
        cholesky_solve: {"G": make_spd_matrix(4), "R": draw_normal(4, 2)},
    }[kernel]
    arguments[name].flat[index] = value
    with pytest.raises(ValueError, match=rf"\b{name}\b.*(NaN|infinity)"):
        kernel(**arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gram(np.ones(3)), "H must be 2-D"),
        (lambda: gram(np.ones((0, 3))), "not empty"),
        (lambda: gram(np.ones((2, 2), complex)), "H must hold real"),
        (lambda: gram([[1, 2], [3]]), "H must be"),
        (lambda: gram(np.ma.masked_equal(np.eye(2), 0)), "H has masked"),
        (lambda: gram(np.eye(2), "both"), "form"),
        (lambda: gram(np.eye(2), n_threads=0), "n_threads"),
        (lambda: hidden_output(np.eye(2), np.eye(3), np.ones(3)), "W has shape"),
        (lambda: hidden_output(np.eye(2), np.eye(2), np.ones(2), "gelu"), "activation"),
        (lambda: cholesky_solve(np.ones((2, 3)), np.ones(2)), "G must be square"),
        (lambda: cholesky_solve(np.eye(2), np.ones(2), -1), "alpha"),
    ],
)
def test_kernels_raise_value_error_naming_invalid_argument(call, message):
    with pytest.raises(ValueError, match=message):
        call()
