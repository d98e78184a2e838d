"""A saved stream holds no rows, and continues as well as one that was never saved."""

import copy
import io
import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.datasets import load_digits, make_friedman1

from telm_owa import (
    ELMClassifier,
    ELMRegressor,
    HiddenLayer,
    TELMOWAClassifier,
    TELMOWARegressor,
    load,
    save,
)
from tests.support.archives import read_archive
from tests.support.assertions import assert_same_scores
from tests.support.estimators import WEAK_SOURCE_PARAMETERS, fit_in_chunks, make_frozen_layer
from tests.support.paths import DATA_DIRECTORY
from tests.support.problems import make_dataset

X, y, Y = make_dataset(12_000)
CLASSES = [0, 1, 2]


def save_to_bytes(model):
    save(model, buffer := io.BytesIO())
    return buffer.getvalue()


def reload(model):
    return load(io.BytesIO(save_to_bytes(model)))


def fit_twice(model, X, y, boundaries):
    """Return the stream that is never saved, and the one that is reloaded before each chunk."""
    classes = np.unique(y) if is_classifier(model) and y.ndim == 1 else None
    uninterrupted, resumed = clone(model), clone(model)
    for indices in np.split(np.arange(len(y)), boundaries):
        uninterrupted.partial_fit(X[indices], y[indices], classes)
        resumed = reload(resumed) if indices[0] else resumed
        resumed.partial_fit(X[indices], y[indices], classes)
    return uninterrupted, resumed


def make_problem(name):
    """Return an estimator, X and y, whose last fifth is for testing."""
    rng = np.random.default_rng(0)
    if name == "friedman":
        return TELMOWARegressor(128), *make_friedman1(4000, noise=0.5, random_state=0)
    if name == "xor":
        return ELMClassifier(128), X[:4000], (X[:4000, 0] * X[:4000, 1] > 0) + 2 * (X[:4000, 2] > 1)
    if name == "multi-label":
        return ELMClassifier(128), X[:4000], (X[:4000, :2] > 0).astype(int)
    if name == "digits":
        images, labels = load_digits(return_X_y=True)
        order = rng.permutation(len(labels))
        return TELMOWAClassifier(256), images[order], labels[order]
    labels = rng.integers(3, size=3000)
    rates = 0.2 * rng.gamma(0.3, 1, 300) * rng.lognormal(size=(3, 300))
    return TELMOWAClassifier(128), sparse.csr_array(rng.poisson(rates[labels])), labels


@pytest.mark.parametrize("convert", [np.asarray, np.float32, sparse.csr_array])
@pytest.mark.parametrize("row_count", [10, 600, 11_000])
@pytest.mark.parametrize("is_classification", [False, True])
def test_saved_stream_holds_no_value_of_x_or_y(convert, row_count, is_classification):
    rows = convert(X[:row_count])
    if is_classification:
        labels = np.r_[3, y[1:row_count]]  # a class with one row
        model = fit_in_chunks(TELMOWAClassifier(32), rows, labels, 1000, [*CLASSES, 3])
    else:
        model = fit_in_chunks(TELMOWARegressor(32), rows, Y[:row_count], 1000)
    values = np.r_[(rows.data if sparse.issparse(rows) else rows).ravel(), Y[:row_count].ravel()]
    for array in read_archive(io.BytesIO(save_to_bytes(model)))[1].values():
        assert not np.isin(array, values).any()


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_size_of_saved_arrays_does_not_depend_on_row_count(convert):
    sizes = set()
    for row_count in (3, 200, 5000, 12_000):
        model = fit_in_chunks(TELMOWARegressor(32), convert(X[:row_count]), Y[:row_count], 700)
        arrays = read_archive(io.BytesIO(save_to_bytes(model)))[1]
        sizes.add(sum(array.nbytes for array in arrays.values()))
    assert len(sizes) == 1


@pytest.mark.parametrize("row_count", [300, 9500], ids=["buffered", "accumulated"])
def test_save_solves_stream_and_does_not_change_it(row_count):
    model = fit_in_chunks(TELMOWARegressor(32, random_state=0), X[:row_count], Y[:row_count], 1000)
    before, twin = pickle.dumps(model), copy.deepcopy(model)
    loaded = reload(model)
    assert pickle.dumps(model) == before
    assert loaded._state.model is not None
    assert_same_scores(loaded, twin, X[:100], 0)


@pytest.mark.parametrize("boundaries", [[1], [300, 301], [9000], [5000, 11_999]], ids=str)
@pytest.mark.parametrize(
    "model",
    [
        ELMRegressor(make_frozen_layer(X), alpha=0.1, fit_intercept=False),
        TELMOWAClassifier(make_frozen_layer(X), **WEAK_SOURCE_PARAMETERS),
    ],
    ids=lambda model: type(model).__name__,
)
def test_resumed_stream_with_frozen_layer_and_given_alpha_has_same_scores(model, boundaries):
    assert_same_scores(*fit_twice(model, X, y if is_classifier(model) else Y, boundaries), X, 1e-8)


@pytest.mark.parametrize(
    "boundaries", [[1], [20], [600], range(100, 1400, 100)], ids=["1", "20", "600", "every 100"]
)
@pytest.mark.parametrize("name", ["friedman", "xor", "multi-label", "digits", "sparse"])
def test_resumed_stream_is_as_accurate_as_uninterrupted_one(name, boundaries):
    model, rows, labels = make_problem(name)
    split = len(labels) * 4 // 5
    models = fit_twice(model.set_params(random_state=0), rows[:split], labels[:split], boundaries)
    expected, actual = (model.score(rows[split:], labels[split:]) for model in models)
    assert actual > expected - 0.02


@pytest.mark.parametrize("chunk_count", [3, 10])
@pytest.mark.parametrize("name", ["friedman", "xor", "digits", "sparse"])
def test_resumed_stream_is_accurate_for_rows_sorted_by_y(name, chunk_count):
    model, rows, labels = make_problem(name)
    split = len(labels) * 4 // 5
    order, boundaries = np.argsort(labels[:split]), np.arange(1, chunk_count) * split // chunk_count
    models = fit_twice(model.set_params(random_state=0), rows[order], labels[order], boundaries)
    expected, actual = (model.score(rows[split:], labels[split:]) for model in models)
    assert actual > expected - 0.03


@pytest.mark.parametrize("scaling", ["auto", "standard"])
def test_resumed_stream_refits_scaling_that_came_from_two_rows(scaling):
    model = ELMRegressor(HiddenLayer(64, scaling=scaling), random_state=0)
    expected, actual = fit_twice(model, X[:4000], Y[:4000], [2])
    np.testing.assert_allclose(actual.hidden_.scale_, expected.hidden_.scale_, rtol=0.15)


@pytest.mark.parametrize("later_weight", [0.0, 1.0])
@pytest.mark.parametrize("name", ["friedman", "digits"])
def test_one_more_row_keeps_alpha_uncertainty_and_adaptation(name, later_weight):
    model, rows, labels = make_problem(name)
    classes = np.unique(labels) if is_classifier(model) else None
    model.set_params(random_state=0).partial_fit(rows[:1000], labels[:1000], classes)
    resumed = reload(model).partial_fit(rows[[1000]], labels[[1000]], sample_weight=[later_weight])
    assert resumed.source_alpha_ == model.source_alpha_
    X_test, y_test = rows[1200:], labels[1200:]
    if is_classifier(model):
        assert resumed.temperature_ == model.temperature_
    else:
        expected, actual = (item.predict(X_test, return_std=True)[1] for item in (model, resumed))
        np.testing.assert_allclose(actual, expected, rtol=0.1)
    for y_target in (None, labels[1100:1130]):
        expected, actual = (
            item.adapt(1.2 * rows[1100:1130] + 0.3, y_target).score(1.2 * X_test + 0.3, y_test)
            for item in (model, resumed)
        )
        assert actual > expected - 0.03


def test_intervals_of_resumed_stream_follow_larger_noise_of_later_rows():
    noise = np.random.default_rng(1).normal(size=len(X)) * np.where(np.arange(len(X)) < 600, 0.1, 1)
    values = Y[:, 0] + noise
    resumed = fit_twice(TELMOWARegressor(64, random_state=0), X[:6000], values[:6000], [600])[1]
    predicted, std = resumed.predict(X[6000:], return_std=True)
    assert 0.85 < np.mean(np.abs(predicted - values[6000:]) < 1.645 * std) < 0.95


def test_repeated_saves_keep_feature_statistics():
    rows = X[:3000] @ np.random.default_rng(0).normal(size=(6, 50)) + 5
    model = TELMOWARegressor(32, random_state=0)
    resumed = fit_twice(model, rows, Y[:3000], range(50, 3000, 50))[1]
    statistics = resumed._get_model().source.feature_statistics
    np.testing.assert_allclose(statistics.mean, rows.mean(axis=0), atol=1e-9)
    np.testing.assert_allclose(statistics.std, rows.std(axis=0), rtol=1e-6)


def test_alpha_can_change_after_load():
    model = reload(ELMRegressor(32, alpha=1e6, random_state=0).partial_fit(X[:2000], Y[:2000]))
    assert model.set_params(alpha="auto").partial_fit(X[:1], Y[:1]).score(X, Y) > 0.85
    assert reload(model).set_params(alpha=3.0).partial_fit(X[:1], Y[:1]).alpha_ == 3


@pytest.mark.parametrize("weight", [1e-6, 1e6])
def test_resumed_stream_does_not_depend_on_scale_of_sample_weight(weight):
    def fit_resumed(sample_weight):
        model = ELMRegressor(make_frozen_layer(X))
        model.partial_fit(X[:100], Y[:100], sample_weight=np.full(100, sample_weight))
        return reload(model).partial_fit(X[100:900], Y[100:900], sample_weight=sample_weight)

    assert_same_scores(fit_resumed(weight), fit_resumed(1.0), X)


@pytest.mark.parametrize("estimator_class", [TELMOWAClassifier, TELMOWARegressor])
@pytest.mark.parametrize("rows", [X[:8], np.ones((8, 6)), np.zeros((8, 6))], ids=["x", "1", "0"])
@pytest.mark.parametrize("labels", [np.zeros(8), np.arange(8)], ids=["constant", "distinct"])
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_degenerate_stream_can_be_saved_after_every_row(estimator_class, rows, labels, convert):
    resumed = fit_twice(estimator_class(32), convert(rows), labels, range(1, 8))[1]
    assert np.isfinite(reload(resumed).predict(X[:5])).all()


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("name", ["streamed", "waiting"])
def test_older_file_opens_with_its_rows_and_is_saved_without_them(version, name):
    model = load(DATA_DIRECTORY / f"format_{version}/{name}.npz")
    assert model._state.pending_batches
    state = reload(model)._state
    assert (state.pending_batches, state.statistics.sample) == ((), None)
