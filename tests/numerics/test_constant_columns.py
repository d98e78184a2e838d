"""Columns that are constant in the training rows, under `scaling="auto"`."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from telm_owa import ELMRegressor, HiddenLayer
from tests.support.estimators import fit_in_chunks
from tests.support.markers import parametrize_container
from tests.support.problems import make_dataset

X, _, Y = make_dataset(300)


def append_column(rows, value):
    return np.column_stack([rows, np.broadcast_to(value, len(rows))])


@parametrize_container
@pytest.mark.parametrize("value", [0, 500])
def test_constant_column_does_not_affect_predictions(value, container):
    model = ELMRegressor(64, random_state=0).fit(container(append_column(X, value)), Y)
    expected, actual = (model.predict(container(append_column(X, v))) for v in (value, -40))
    assert_allclose(actual, expected, atol=1e-6)


def test_named_scaling_keeps_constant_column():
    assert HiddenLayer(16, scaling="standard").fit(append_column(X, 500)).scale_.all()


def test_column_of_zeros_among_counts_is_kept():
    counts = np.random.default_rng(0).poisson(1, X.shape)
    assert ELMRegressor(16).fit(append_column(counts, 0), Y).hidden_.scale_.all()


def test_stream_learns_column_that_is_constant_at_first():
    rows = make_dataset(40_000)[0]
    rows[:10_000, 0] = 1
    y = rows[:, 0] + rows[:, 1]
    model = fit_in_chunks(ELMRegressor(64, random_state=0), rows, y, 1000)
    assert model.score(rows[10_000:], y[10_000:]) > 0.95
