"""Results are bit-identical for every thread count, batch size and calling thread."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import telm_owa
from telm_owa import HiddenLayer, TELMOWAClassifier, kernels
from tests.support.estimators import compute_scores
from tests.support.markers import parametrize_container, parametrize_precision
from tests.support.problems import make_classification_problem, make_problem_for

pytestmark = pytest.mark.usefixtures("large_input_paths")


@parametrize_precision
@pytest.mark.parametrize(
    ("name", "n_source", "n_hidden"),
    [
        ("TELMOWAClassifier", 1100, 140),
        ("TELMOWAClassifier", 140, 300),
        ("TELMOWAClassifier", 1400, 1300),
        ("TELMOWARegressor", 300, 140),
        ("DAELMTClassifier", 140, 70),
        ("SSELMClassifier", 140, 70),
    ],
)
def test_fit_does_not_depend_on_thread_count(name, n_source, n_hidden, precision):
    model = getattr(telm_owa, name)(n_hidden, precision=precision, random_state=0)
    problem = make_problem_for(model, n_source)
    single_threaded, two_threads, five_threads = (
        compute_scores(
            problem.fit(model.set_params(n_threads=n_threads), problem.X_test), problem.X_test
        )
        for n_threads in (1, 2, 5)
    )
    assert_array_equal(single_threaded, two_threads)
    assert_array_equal(single_threaded, five_threads)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_kernels_do_not_depend_on_thread_count(dtype):
    X = np.random.default_rng(0).normal(size=(700, 300)).astype(dtype)

    def run_kernels(n_threads):
        H = kernels.hidden_output(X, X[:300] / 20, X[0], n_threads=n_threads)
        return kernels.cholesky_solve(
            kernels.gram(H, n_threads=n_threads), X.T, 1, n_threads=n_threads
        )

    assert_array_equal(run_kernels(1), run_kernels(3))


@parametrize_precision
@parametrize_container
@pytest.mark.parametrize("has_unlabeled", [False, True])
@pytest.mark.parametrize("weights", ["orthogonal", "normal"])
def test_scores_do_not_depend_on_batch(weights, has_unlabeled, container, precision):
    problem = make_classification_problem(n_test=150, n_features=21)
    model = TELMOWAClassifier(
        HiddenLayer(130, weights=weights), precision=precision, random_state=0
    )
    problem.fit(model, problem.X_test[::2] if has_unlabeled else None)
    X = problem.X_test.copy()
    X[5] *= 1e6  # this row needs float64, which must not affect the other rows of its batch
    for method in (model.decision_function, model.predict_proba):
        expected = method(container(X))
        for batch_size in (1, 7, 129):
            batches = [
                method(container(X[i : i + batch_size])) for i in range(0, len(X), batch_size)
            ]
            assert_array_equal(np.vstack(batches), expected)


def test_concurrent_calls_on_one_model_give_identical_scores():
    problem = make_classification_problem()
    source = TELMOWAClassifier(100, random_state=0).fit(*problem.source)

    def adapt_and_predict(_):
        return [
            compute_scores(model, problem.X_test)
            for model in (source, source.adapt(*problem.target))
        ]

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(adapt_and_predict, range(16)))
    assert_array_equal(results, [adapt_and_predict(0)] * 16)
