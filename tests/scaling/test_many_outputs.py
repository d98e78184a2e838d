"""A plain ELM solves a regression with very many outputs in batches."""

import numpy as np
import psutil
import pytest
from sklearn.frozen import FrozenEstimator

from telm_owa import ELMRegressor, HiddenLayer
from tests.support.assertions import assert_close
from tests.support.markers import requires_linux
from tests.support.subprocesses import run_isolated


def make_rows(row_count, output_count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, 5))
    return X, rng.normal(X @ rng.normal(size=(5, output_count)) + np.arange(output_count))


@pytest.mark.parametrize(("precision", "tolerance"), [("double", 1e-9), ("mixed", 1e-4)])
@pytest.mark.parametrize("row_count", [20, 120], ids=["dual", "primal"])
def test_batched_outputs_match_a_fit_of_few_outputs(precision, tolerance, row_count):
    X, Y = make_rows(row_count, 2050)
    columns, weights = [0, 1023, 1024, 2049], 1 + np.arange(row_count) % 3
    layer = FrozenEstimator(HiddenLayer(32, random_state=0).fit(X))
    model = ELMRegressor(layer, alpha=0.1, precision=precision)
    actual = model.fit(X, Y, sample_weight=weights).predict(X, return_std=True)
    expected = model.fit(X, Y[:, columns], sample_weight=weights).predict(X, return_std=True)
    assert_close(actual[0][:, columns] - columns, expected[0] - columns, tolerance)
    assert_close(actual[1][:, columns], expected[1], 10 * tolerance)


def fit_under_memory_limit():
    import resource

    X, Y = make_rows(60, 12_000)  # one matrix of outputs x outputs would take 1.15 GB
    limit_bytes = psutil.Process().memory_info().vms + 2**30
    resource.setrlimit(resource.RLIMIT_AS, (limit_bytes, limit_bytes))
    assert ELMRegressor(64, n_threads=1, random_state=0).fit(X, Y).score(X, Y) > 0.7


@requires_linux
def test_memory_is_not_quadratic_in_the_output_count():
    run_isolated(fit_under_memory_limit)
