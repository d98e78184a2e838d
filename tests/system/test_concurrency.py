"""Fits in threads, forked processes and joblib workers, and limits on the thread count."""

import copy
import multiprocessing
import os
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import psutil
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from telm_owa import ELMRegressor, HiddenLayer, TELMOWAClassifier
from tests.support.estimators import fit_in_chunks
from tests.support.problems import make_dataset
from tests.support.subprocesses import run_isolated, run_python

X, y, Y = make_dataset(3000, 32)
requires_fork = pytest.mark.skipif(sys.platform != "linux", reason="fork is safe only on Linux")


def fit_and_compute_scores(n_threads=2):
    """Fit a model that is large enough to use every thread."""
    model = TELMOWAClassifier(512, source_alpha=0.1, n_threads=n_threads, random_state=0)
    return model.fit(X, y).decision_function(X)


def assert_all_close(results, expected):
    assert len(results) > 0
    for result in results:
        np.testing.assert_allclose(result, expected, atol=2e-4)


def fit_in_children_and_grandchildren(depth=2):
    expected = fit_and_compute_scores()
    if depth:
        context = multiprocessing.get_context("fork")
        child = context.Process(target=fit_in_children_and_grandchildren, args=(depth - 1,))
        child.start()
        child.join()
        assert child.exitcode == 0
        with context.Pool(1) as pool:
            assert_all_close(
                [pool.apply(fit_and_compute_scores), fit_and_compute_scores()], expected
            )


def fork_during_fit():
    expected, is_done = fit_and_compute_scores(), threading.Event()

    def fit_repeatedly():
        while not is_done.is_set():
            fit_and_compute_scores()

    threading.Thread(target=fit_repeatedly).start()
    try:
        for _ in range(3):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                assert_all_close([pool.apply(fit_and_compute_scores)], expected)
    finally:
        is_done.set()


@requires_fork
@pytest.mark.parametrize("job", [fit_in_children_and_grandchildren, fork_during_fit])
def test_fit_works_in_forked_process(job):
    run_isolated(job, timeout=60)


def exit_during_fit():
    def fit_repeatedly():
        while True:
            fit_and_compute_scores()

    class SlowFinalizer:
        """Delays interpreter shutdown until the daemon thread tries to acquire the GIL."""

        def __del__(self, sleep=time.sleep):
            sleep(1)

    sys.modules["__main__"].resource = SlowFinalizer()
    fit_and_compute_scores()
    threading.Thread(target=fit_repeatedly, daemon=True).start()
    time.sleep(0.2)


def test_interpreter_exits_cleanly_while_daemon_thread_fits():
    run_isolated(exit_during_fit)


def run_in_joblib_workers():
    expected = fit_and_compute_scores()
    workers = joblib.Parallel(2, max_nbytes=1)
    for parallel in (workers, joblib.Parallel(2, backend="threading")):
        assert_all_close(parallel([joblib.delayed(fit_and_compute_scores)()] * 3), expected)
    model = TELMOWAClassifier(64).fit(X, y)
    jobs = [joblib.delayed(model.decision_function)(X)] * 2  # as read-only memmaps
    assert_all_close(workers(jobs), model.decision_function(X))


def test_fit_and_predict_work_in_joblib_workers():
    run_isolated(run_in_joblib_workers)


def share_models_between_threads():
    sys.setswitchinterval(1e-5)

    def adapt_and_predict(model, task_index):
        rows = slice(30 * task_index, 30 * task_index + 30)
        if task_index % 2:
            model = model.adapt(X[rows] + 1, y[rows], X_unlabeled=X[-50:] + 1)
        return model.decision_function(X[:100])

    for fit in (
        lambda model: model.fit(X, y),
        lambda model: fit_in_chunks(model, X, y, 1000, [0, 1, 2]),  # solved lazily, in a race
        lambda model: fit_in_chunks(model, np.tile(X, (4, 1)), np.tile(y, 4), 1100, [0, 1, 2]),
    ):
        shared, private = (
            fit(TELMOWAClassifier(HiddenLayer(64, random_state=np.random.default_rng(0))))
            for _ in range(2)
        )
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(adapt_and_predict, [shared] * 48, range(48)))
        assert_all_close(
            [results], [adapt_and_predict(private, task_index) for task_index in range(48)]
        )


def test_threads_adapt_and_predict_on_shared_model():
    run_isolated(share_models_between_threads)


def run_concurrently_with_scikit_learn():
    def score_gradient_boosting():
        return HistGradientBoostingClassifier(max_iter=3).fit(X, y).score(X, y)

    accuracy, expected = score_gradient_boosting(), fit_and_compute_scores()
    with ThreadPoolExecutor(2) as pool:
        futures = [
            pool.submit(job) for job in (score_gradient_boosting, fit_and_compute_scores) * 2
        ]
    assert [future.result() for future in futures[::2]] == [accuracy] * 2
    assert_all_close([future.result() for future in futures[1::2]], expected)


def test_fit_runs_concurrently_with_scikit_learn_openmp():
    run_isolated(run_concurrently_with_scikit_learn)


def check_thread_counts():
    process = psutil.Process()
    before = process.num_threads()
    with threadpool_limits(1):
        fit_and_compute_scores(None)
    fit_and_compute_scores(1)
    ELMRegressor(HiddenLayer(512, weights="normal"), n_threads=1).partial_fit(X, Y).predict(X)
    assert process.num_threads() == before
    fit_and_compute_scores(None)
    assert process.num_threads() == before + 1


@pytest.mark.skipif((os.cpu_count() or 1) < 2, reason="needs two cores")
def test_thread_limits_are_respected():
    run_isolated(check_thread_counts, OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="1")


@pytest.mark.skipif(sys.platform != "linux" or (os.cpu_count() or 1) < 2, reason="needs two cores")
@pytest.mark.parametrize("imports", ["sklearn.ensemble, telm_owa", "telm_owa, sklearn.ensemble"])
def test_omp_proc_bind_does_not_reduce_thread_count_of_either_library(imports):
    program = (
        f"import {imports}; from threadpoolctl import threadpool_info as info;"
        "telm_owa.show_config();"
        "print(min(i['num_threads'] for i in info() if 'omp' in i['prefix']))"
    )
    environment = {"OMP_NUM_THREADS": "2"}
    expected = run_python("-c", program, **environment).stdout
    assert "threads: 2" in expected
    assert run_python("-c", program, OMP_PROC_BIND="true", **environment).stdout == expected


def fork_during_layer_initialization():
    """A copied or loaded layer packs its weights and projects its center on first use."""
    rows = sparse.random(20, 4000, 0.01, "csr", random_state=0)
    fitted = ELMRegressor(HiddenLayer(512, weights="normal"), alpha=1).fit(rows, Y[:20])
    current, is_done = [fitted], threading.Event()

    def initialize_repeatedly():
        while not is_done.is_set():
            current[0] = copy.deepcopy(fitted)
            current[0].predict(rows)

    threading.Thread(target=initialize_repeatedly).start()
    try:
        for _ in range(20):
            child = multiprocessing.get_context("fork").Process(
                target=lambda: current[0].predict(rows)
            )
            child.start()
            child.join()
            assert child.exitcode == 0
    finally:
        is_done.set()


@requires_fork
def test_fork_during_lazy_layer_initialization_does_not_deadlock():
    run_isolated(fork_during_layer_initialization, timeout=60)
