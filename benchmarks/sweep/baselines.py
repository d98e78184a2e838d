"""The sweep's baselines: each operation as an expert would write it in NumPy and SciPy.

Each `prepare_*` function does untimed setup and returns the call to time.
"""

from collections.abc import Callable, Iterator
from io import BytesIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.linalg import eigh, get_lapack_funcs
from scipy.sparse.csgraph import laplacian

from benchmarks.common import numpy_baselines as tuned
from benchmarks.common.numpy_baselines import SourceStatistics
from benchmarks.common.workloads import Problem

type TimedCall = Callable[[], Any]

TARGET_PARAMETERS = (1.0, 1.0, 1.0)  # alpha, source_weight and alignment_weight
STREAM_BATCH_COUNT = 4
SUGGESTION_COUNT = 10
# These equal the library's defaults.
NEIGHBOR_COUNT = 10
MAX_SEARCH_ROWS = 512
MAX_GRAPH_ROWS = 5000
MAX_DISTILLATION_ROWS = 1500
MAX_CANDIDATES = 512


def split_batches(problem: Problem) -> Iterator[tuple[NDArray, NDArray]]:
    batches = (np.array_split(array, STREAM_BATCH_COUNT) for array in problem.source)
    return zip(*batches, strict=True)


def make_sample_weight(problem: Problem) -> NDArray:
    return np.linspace(0.5, 2, len(problem.y_source))


def compute_hidden(problem: Problem, X: Any) -> NDArray:
    if sparse.issparse(X):
        return tuned.apply_sigmoid(X @ problem.W, problem.b)
    return tuned.compute_hidden(np.asarray(X), problem.W, problem.b)


def _encode_y(problem: Problem, y: NDArray) -> NDArray:
    return y[:, None] if y.dtype.kind == "f" else problem.encode_labels(y)


def _encode_pooled_labels(problem: Problem) -> NDArray:
    return problem.encode_labels(np.r_[problem.y_source, problem.y_target])


def fit_source(problem: Problem) -> SourceStatistics:
    H = compute_hidden(problem, problem.X_source)
    return tuned.fit_source(H, _encode_y(problem, problem.y_source), 1.0)


def _solve_lu(A: NDArray, R: NDArray) -> NDArray:
    return get_lapack_funcs("gesv", (A,))(A, R)[2]


def adapt_supervised(problem: Problem, source: SourceStatistics) -> NDArray:
    H, Y = compute_hidden(problem, problem.X_target), _encode_y(problem, problem.y_target)
    # With many classes, the C x C steps would start NumPy's thread pool beside SciPy's.
    return tuned.fit_target(source, H, Y, *TARGET_PARAMETERS, _solve_lu, tuned.matmul)


def fit_both_domains(problem: Problem) -> NDArray:
    return adapt_supervised(problem, fit_source(problem))


def prepare_scoring(postprocess: Callable[[NDArray], NDArray], problem: Problem) -> TimedCall:
    X, W, b = problem.X_test, problem.W, problem.b
    beta = np.ones((len(b), len(np.unique(problem.y_source))))  # the values do not affect the time
    if sparse.issparse(X):
        return lambda: postprocess(compute_hidden(problem, X) @ beta)
    return lambda: postprocess(tuned.compute_scores(X, W, b, beta))


def fit_weighted_ridge(problem: Problem) -> NDArray:
    H = compute_hidden(problem, problem.X_source)
    sqrt_weight = np.sqrt(make_sample_weight(problem))[:, None]
    H *= sqrt_weight
    return tuned.solve_ridge(H, sqrt_weight * problem.encode_labels(problem.y_source), 1.0)


def fit_with_search(problem: Problem) -> NDArray:
    """Select source_alpha by leave-one-out, then one of 27 grid points on half of the target."""
    H, Y = compute_hidden(problem, problem.X_source), problem.encode_labels(problem.y_source)
    eigenvalues, U = eigh(tuned.compute_gram(H[:MAX_SEARCH_ROWS], dual=True))
    projected_y = tuned.matmul(U.T, Y[:MAX_SEARCH_ROWS])

    def compute_loo_error(alpha: float) -> float:
        # With K = H H^T + alpha I, row i's leave-one-out residual is (K^-1 Y)_i / (K^-1)_ii.
        scaled = U / (eigenvalues + alpha)
        return np.linalg.norm(tuned.matmul(scaled, projected_y) / (scaled * U).sum(axis=1)[:, None])

    def compute_validation_error(parameters: tuple[float, ...]) -> float:
        beta = tuned.fit_target(source, H_target[::2], Y_target[::2], *parameters)
        return np.linalg.norm(tuned.matmul(H_target[1::2], beta) - Y_target[1::2])

    source = tuned.fit_source(H, Y, min(np.logspace(-3, 3, 7), key=compute_loo_error))
    H_target = compute_hidden(problem, problem.X_target)
    Y_target = problem.encode_labels(problem.y_target)
    best_parameters = min(product((0.1, 1, 10), repeat=3), key=compute_validation_error)
    return tuned.fit_target(source, H_target, Y_target, *best_parameters)


def _build_knn_graph(H: NDArray) -> sparse.csr_array:
    """Connect each row to its nearest neighbors by the cosine of centered rows, and symmetrize."""
    Z = H - H.mean(axis=0)
    Z /= np.linalg.norm(Z, axis=1, keepdims=True)
    cosines = tuned.matmul(Z, Z.T)
    np.fill_diagonal(cosines, -1)
    rows = np.arange(len(H)).repeat(NEIGHBOR_COUNT)
    columns = np.argpartition(cosines, -NEIGHBOR_COUNT)[:, -NEIGHBOR_COUNT:].ravel()
    edges = sparse.csr_array((cosines[rows, columns] ** 2, (rows, columns)), cosines.shape)
    return edges + edges.T


def _propagate_values(graph: sparse.csr_array, values: NDArray) -> NDArray:
    inverse_sqrt_degree = sparse.diags_array(graph.sum(axis=1) ** -0.5)
    normalized_graph, propagated = inverse_sqrt_degree @ graph @ inverse_sqrt_degree, values
    for _ in range(4):
        propagated = 0.3 * values + 0.7 * (normalized_graph @ propagated)
    return propagated


def adapt_semi_supervised(problem: Problem, source: SourceStatistics) -> NDArray:
    H = compute_hidden(problem, np.vstack([problem.X_target, problem.X_test]))
    Y = problem.encode_labels(problem.y_target)
    propagated = _propagate_values(_build_knn_graph(H), H)
    return tuned.fit_target(source, propagated[: len(Y)], Y, *TARGET_PARAMETERS)


def _compute_standardized_hidden(problem: Problem, X: NDArray) -> NDArray:
    return compute_hidden(problem, (X - X.mean(axis=0)) / X.std(axis=0) / np.sqrt(X.shape[1]))


def adapt_unsupervised(problem: Problem, source: SourceStatistics) -> NDArray:
    """Standardize the features, and distill label propagation into the output weights."""
    H = _compute_standardized_hidden(problem, problem.X_test)
    scores = tuned.matmul(H, source.output_weights)
    score_change = _propagate_values(_build_knn_graph(H), scores) - scores
    rows = slice(MAX_DISTILLATION_ROWS)
    return source.output_weights + tuned.solve_ridge(H[rows], score_change[rows], 1.0)


def suggest_rows(problem: Problem) -> list[int]:
    """Greedily minimize the posterior variance of a Gaussian process on the neighbor graph."""
    H = _compute_standardized_hidden(problem, problem.X_test[:MAX_CANDIDATES])
    graph, Z = _build_knn_graph(H), H - H.mean(axis=0)
    K = _propagate_values(graph, _propagate_values(graph, tuned.matmul(Z, Z.T)).T)
    K = K**2 / np.outer(K.diagonal(), K.diagonal()) + 0.3
    indices = []
    for _ in range(SUGGESTION_COUNT):
        indices.append(best := np.argmax(np.einsum("ij,ij->i", K, K) / (K.diagonal() + 0.1)))
        K -= np.outer(K[best], K[best] / (K[best, best] + 0.1))
    return indices


def prepare_predict_with_std(problem: Problem) -> TimedCall:
    """The standard deviation grows with a row's distance from the source's mean."""
    X, W, b = problem.X_test, problem.W, problem.b
    beta, center = np.ones((len(b), 1)), problem.X_source.mean(axis=0)

    def predict() -> tuple[NDArray, NDArray]:
        distances = np.linalg.norm(X - center, axis=1)
        return tuned.compute_scores(X, W, b, beta), np.maximum(distances, 1)

    return predict


def prepare_onnx_export(problem: Problem) -> TimedCall:
    from onnx import TensorProto, helper, numpy_helper

    arrays = {"W": problem.W, "b": problem.b, "beta": fit_both_domains(problem)}
    steps = (("MatMul", "X W"), ("Add", "0 b"), ("Sigmoid", "1"), ("MatMul", "2 beta"))

    def export_model() -> Any:
        nodes = [
            helper.make_node(operator, operands.split(), [str(index)])
            for index, (operator, operands) in enumerate(steps)
        ]
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in ("X", "3")
        )
        initializers = [
            numpy_helper.from_array(array.astype(np.float32), name)
            for name, array in arrays.items()
        ]
        return helper.make_model(helper.make_graph(nodes, "model", inputs, outputs, initializers))

    return export_model


def fit_daelm_s(problem: Problem) -> NDArray:
    H = compute_hidden(problem, np.vstack([problem.X_source, problem.X_target]))
    return tuned.solve_ridge(H, _encode_pooled_labels(problem), 1.0)


def fit_daelm_t(problem: Problem) -> NDArray:
    H = compute_hidden(problem, np.vstack([problem.X_target, problem.X_test]))
    Y = problem.encode_labels(problem.y_target)
    pseudo_labels = tuned.matmul(H[len(Y) :], fit_source(problem).output_weights)
    return tuned.solve_ridge(H, np.vstack([Y, pseudo_labels]), 1.0)


def fit_ss_elm(problem: Problem) -> NDArray:
    H = compute_hidden(problem, np.vstack([problem.X_source, problem.X_target, problem.X_test]))
    Y = _encode_pooled_labels(problem)
    H_graph, H_labeled = H[-MAX_GRAPH_ROWS:], H[: len(Y)]
    graph_term = tuned.matmul(H_graph.T, laplacian(_build_knn_graph(H_graph)) @ H_graph)
    G = tuned.compute_gram(H_labeled) + graph_term
    return tuned.solve_cholesky(np.asfortranarray(G), tuned.matmul(H_labeled.T, Y), 1.0)


def fit_stream(problem: Problem) -> NDArray:
    G = R = 0
    for X, y in split_batches(problem):
        H = compute_hidden(problem, X)
        G, R = G + tuned.compute_gram(H), R + tuned.matmul(H.T, problem.encode_labels(y))
    return tuned.solve_cholesky(G, R, 1.0)


def stack_domains(problem: Problem) -> tuple[NDArray, NDArray, NDArray]:
    return (
        np.vstack([problem.X_source, problem.X_target]),
        np.concatenate([problem.y_source, problem.y_target]),
        np.repeat([1, -1], [len(problem.y_source), len(problem.y_target)]),
    )


def prepare_round_trip(problem: Problem) -> TimedCall:
    beta = fit_both_domains(problem)

    def save_and_load() -> dict[str, NDArray]:
        with TemporaryDirectory() as directory:
            path = Path(directory, "model.npz")
            np.savez(path, problem.W, problem.b, beta)
            return dict(np.load(BytesIO(path.read_bytes())))

    return save_and_load
