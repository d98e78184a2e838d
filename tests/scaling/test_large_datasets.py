"""Large sources with a rare class or a late change of distribution."""

import dask.array as da
import numpy as np
import pytest

from telm_owa import ELMClassifier, TELMOWARegressor
from tests.support.estimators import fit_in_chunks


def fit_in_memory(model, X, y):
    return model.fit(X, y)


def fit_stream(model, X, y):
    return fit_in_chunks(model, X, y, 7000, [0, 1])


def fit_dask(model, X, y):
    return model.fit(da.from_array(X, (7000, -1)), y)


@pytest.mark.parametrize("fit", [fit_in_memory, fit_stream, fit_dask])
def test_class_with_one_row_in_2000_is_predicted(fit):
    y = (np.arange(60_000) % 2000 == 7).astype(int)
    X = np.random.default_rng(0).normal(size=(len(y), 8)) + np.outer(y, [3.5] * 4 + [0] * 4)
    model = fit(ELMClassifier(512, random_state=0), X, y)
    X_rare = np.random.default_rng(1).normal(X[y == 1].mean(axis=0), size=(200, 8))
    assert model.predict(X_rare).mean() > 0.6


@pytest.mark.parametrize(("n_low_variance_rows", "min_score"), [(9000, 0.96), (25_000, 0.92)])
def test_stream_with_low_variance_start_refits_scaling(n_low_variance_rows, min_score):
    X = np.random.default_rng(0).normal(size=(42_000, 5))
    X[:n_low_variance_rows] *= 0.02
    y = np.cos(X[:, 0]) + X[:, 1] * X[:, 2] / 2 + X[:, 3]
    model = fit_in_chunks(TELMOWARegressor(512, random_state=0), X[:40_000], y[:40_000], 1000)
    assert model.score(X[40_000:], y[40_000:]) > min_score
    assert np.abs(model.predict(X[:100]) - y[:100]).max() < 0.05
    assert model._state.latest.statistics.row_count == 40_000
