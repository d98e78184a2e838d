"""`partial_fit`."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier

from telm_owa import ELMClassifier, ELMRegressor, HiddenLayer, TELMOWAClassifier, TELMOWARegressor
from telm_owa._training import streaming
from tests.support.archives import save_and_load
from tests.support.arrays import replace_entries
from tests.support.assertions import assert_same_scores
from tests.support.estimators import WEAK_SOURCE_PARAMETERS, fit_in_chunks, make_frozen_layer
from tests.support.problems import make_dataset

X, y, Y = make_dataset(12_000)
CLASSES = [0, 1, 2]
LAYER = make_frozen_layer(X)


@pytest.mark.parametrize("chunk_size", [37, 5000, 12_000])
@pytest.mark.parametrize(("precision", "tolerance"), [("mixed", 1e-4), ("double", 1e-8)])
@pytest.mark.parametrize(
    "model",
    [
        ELMClassifier(LAYER, alpha=0.1, class_weight={0: 3, 1: 0}),
        ELMRegressor(LAYER, alpha=0.1, fit_intercept=False),
        TELMOWAClassifier(LAYER, **WEAK_SOURCE_PARAMETERS),
        TELMOWARegressor(LAYER, **WEAK_SOURCE_PARAMETERS),
    ],
    ids=lambda model: type(model).__name__,
)
def test_partial_fit_matches_fit(model, precision, tolerance, chunk_size):
    model = clone(model).set_params(precision=precision)
    y_train, classes = (y, CLASSES) if is_classifier(model) else (Y, None)
    weights = np.arange(len(X)) % 4 / 2
    streamed = fit_in_chunks(clone(model), X, y_train, chunk_size, classes, weights)
    reference = model.set_params(precision="double").fit(X, y_train, sample_weight=weights)
    assert_same_scores(streamed, reference, X[:200], tolerance)
    if hasattr(model, "adapt"):
        target = X[:30] + 0.5, y_train[:30]
        assert_same_scores(streamed.adapt(*target), reference.adapt(*target), X[:200], tolerance)


@pytest.mark.parametrize("alpha", [1e-6, 1e-2])
def test_sufficient_statistics_are_accurate_for_ill_conditioned_layer(alpha):
    layer = make_frozen_layer(X[:, :3], 256)
    streamed = fit_in_chunks(ELMRegressor(layer, alpha=alpha), X[:, :3], Y + 100, 3000)
    reference = ELMRegressor(layer, alpha=alpha, precision="double").fit(X[:, :3], Y + 100)
    np.testing.assert_allclose(streamed.predict(X[:, :3]), reference.predict(X[:, :3]), atol=4e-4)


@pytest.mark.parametrize(
    "hidden", [64, HiddenLayer(64, gain=2.0)], ids=["default", "no linear nodes"]
)
def test_stream_sorted_by_class_is_accurate(hidden):
    rows, labels, _ = make_dataset(27_000)
    order = np.argsort(labels)
    model = TELMOWAClassifier(hidden, random_state=0)
    model.partial_fit(rows[order[:1]], labels[order[:1]], CLASSES)
    assert model.predict(X[:3]).tolist() == [0, 0, 0]
    fit_in_chunks(model, rows[order[1:]], labels[order[1:]], 1000)
    assert model.source_alpha_ > 0
    assert model.score(X, y) > max(clone(model).fit(rows, labels).score(X, y) - 0.02, 0.93)


@pytest.mark.parametrize("row_count", [12_000, 150_000])
@pytest.mark.parametrize("drift", ["trend", "growing scale", "sorted by y"])
def test_drifting_stream_matches_fit_in_memory(drift, row_count):
    rng = np.random.default_rng(0)
    rows, time = rng.normal(size=(row_count + 2000, 5)), rng.random(row_count + 2000)
    if drift == "growing scale":
        rows[:, 0] *= 0.1 + 10 * time**2
    else:
        rows[:, 0] = 40 * time
    values = (
        np.sin(rows[:, 0] / 5) + 0.3 * rows[:, 1] * rows[:, 2] + 0.1 * rng.normal(size=len(rows))
    )
    order = np.argsort((values if drift == "sorted by y" else time)[:row_count])
    model = fit_in_chunks(ELMRegressor(128, random_state=0), rows[order], values[order], 1000)
    reference = clone(model).fit(rows[:row_count], values[:row_count])
    test_set = rows[row_count:], values[row_count:]
    assert model.score(*test_set) > reference.score(*test_set) - 0.02
    assert len(pickle.dumps(model)) < 500_000


def test_sparse_and_dense_chunks_can_be_mixed():
    model = ELMRegressor(LAYER, alpha=0.1)
    for chunk_index, rows in enumerate(np.split(np.arange(len(X)), 12)):
        model.partial_fit(
            (np.asarray, sparse.csr_array, np.float32)[chunk_index % 3](X[rows]), Y[rows]
        )
    assert_same_scores(model, clone(model).fit(X, Y), X[:200])


def test_multi_label_stream_matches_fit():
    indicators = (X[:, :3] > 0).astype(np.int8)
    model = fit_in_chunks(ELMClassifier(LAYER, alpha=0.1), X, indicators, 1000)
    assert_same_scores(model, clone(model).fit(X, indicators), X[:200])


@pytest.mark.parametrize("make_random_state", [np.random.RandomState, np.random.default_rng, int])
@pytest.mark.parametrize("n_rows", [3000, 12_000])
def test_predict_between_chunks_does_not_change_result(make_random_state, n_rows):
    queried, unqueried = (
        ELMRegressor(HiddenLayer(32, random_state=make_random_state(5))) for _ in range(2)
    )
    for rows in np.split(np.arange(n_rows), 8):
        queried.partial_fit(X[rows], Y[rows]).predict(X[:1])
        unqueried.partial_fit(X[rows], Y[rows])
    assert_same_scores(queried, unqueried, X[:200])
    reference = ELMRegressor(HiddenLayer(32, random_state=make_random_state(5))).fit(X[:50], Y[:50])
    np.testing.assert_array_equal(queried.hidden_.bias_, reference.hidden_.bias_)


def test_stream_is_solved_lazily_and_once():
    model = fit_in_chunks(ELMRegressor(32), X, Y, 3000)
    assert (model.n_features_in_, model.n_outputs_) == (6, 2)
    assert model._state.latest.model is None
    weights = model.output_weights_
    model.predict(X[:2])
    assert model.output_weights_ is weights
    assert model.partial_fit(X[:1], Y[:1] + 9).output_weights_ is not weights


def test_chunk_added_during_solve_is_kept(monkeypatch):
    model = ELMRegressor(LAYER, alpha=0.1).partial_fit(X[:9000], Y[:9000])
    solve = streaming.fit_from_statistics

    def add_chunk_and_solve(*arguments):
        monkeypatch.undo()
        model.partial_fit(X[9000:], -Y[9000:])
        return solve(*arguments)

    monkeypatch.setattr(streaming, "fit_from_statistics", add_chunk_and_solve)
    model.predict(X[:1])
    assert_same_scores(model, clone(model).fit(X, np.vstack([Y[:9000], -Y[9000:]])), X[:200])


def test_caller_can_reuse_chunk_buffer():
    model, X_buffer, Y_buffer = ELMRegressor(LAYER, alpha=0.1), X[:1000].copy(), Y[:1000].copy()
    for start in range(0, len(X), 1000):
        X_buffer[:], Y_buffer[:] = X[start : start + 1000], Y[start : start + 1000]
        model.partial_fit(X_buffer, Y_buffer)
    X_buffer[:] = Y_buffer[:] = np.nan
    assert_same_scores(model, clone(model).fit(X, Y), X[:200])


def test_model_size_does_not_grow_with_stream_length():
    model = fit_in_chunks(ELMRegressor(32), X, Y, 3000)
    initial_size = len(pickle.dumps(model))
    for _ in range(5):
        fit_in_chunks(model, X, Y, 3000)
    assert len(pickle.dumps(model)) < initial_size + 100


@pytest.mark.parametrize("n_rows", [300, 9000], ids=["buffered", "accumulated"])
@pytest.mark.parametrize("chunk_size", [5, 9000])
@pytest.mark.parametrize(
    "corrupt",
    [
        lambda X, Y: (replace_entries(X, -1, np.nan), Y, None),
        lambda X, Y: (replace_entries(X, -1, np.inf), Y, replace_entries(np.ones(len(X)), -1, 0)),
        lambda X, Y: (X, replace_entries(Y, -1, np.nan), None),
        lambda X, Y: (X, replace_entries(Y, -1, 1e200), None),
        lambda X, Y: (X, Y, np.full(len(X), 1e308)),
        lambda X, Y: (X, Y, replace_entries(np.ones(len(X)), -1, -1)),
        lambda X, Y: (X[:, :5], Y, None),
        lambda X, Y: (X, Y[:, 0], None),
        lambda X, Y: (X, Y[1:], None),
    ],
)
def test_invalid_chunk_raises_value_error_and_keeps_model(n_rows, chunk_size, corrupt):
    model = ELMRegressor(32, random_state=0).partial_fit(X[:n_rows], Y[:n_rows])
    before = pickle.dumps(model)
    X_chunk, Y_chunk, weights = corrupt(X[:chunk_size], Y[:chunk_size])
    with pytest.raises(ValueError):
        model.partial_fit(X_chunk, Y_chunk, sample_weight=weights)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("parameters", "classes", "message"),
    [
        ({}, None, "classes must be passed"),
        ({}, [0, 1], "not in classes"),
        ({"class_weight": "balanced"}, CLASSES, "pass a dict"),
        ({"form": "dual"}, CLASSES, "primal"),
        ({"hidden": HiddenLayer(activation="step")}, CLASSES, "activation"),
    ],
)
def test_invalid_first_chunk_raises_value_error_and_leaves_model_unfitted(
    parameters, classes, message
):
    model = ELMClassifier(**parameters)
    with pytest.raises(ValueError, match=message):
        model.partial_fit(X[:50], y[:50], classes)
    assert vars(model).keys() == model.get_params(deep=False).keys()


def test_partial_fit_raises_value_error_for_changed_classes():
    model = ELMClassifier(8).partial_fit(X[:50], y[:50], CLASSES)
    with pytest.raises(ValueError, match="not the same"):
        model.partial_fit(X[:50], y[:50], [0, 1, 2, 3])


def test_partial_fit_is_unavailable_after_fit_or_adapt():
    model = TELMOWAClassifier(16).partial_fit(X[:50], y[:50], CLASSES)
    assert not hasattr(model.adapt(X[:20], y[:20]), "partial_fit")
    assert hasattr(model, "partial_fit")
    assert not hasattr(model.fit(X[:50], y[:50]), "partial_fit")


def test_progress_is_shown_only_when_verbose_and_chunk_is_large(capsys):
    ELMRegressor(16).partial_fit(X, Y)
    model = fit_in_chunks(ELMRegressor(16, verbose=True), X[:10], Y[:10], 1)
    assert capsys.readouterr().err == ""
    model.partial_fit(X, Y)
    assert "100%" in capsys.readouterr().err
    model.fit(X, Y)
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("is_reloaded", [False, True])
@pytest.mark.parametrize("degrees_of_freedom", [1, 2])
def test_heavy_tails_without_drift_do_not_change_scaling(tmp_path, degrees_of_freedom, is_reloaded):
    rows = np.random.default_rng(0).standard_t(degrees_of_freedom, (60_000, 4))
    values = np.tanh(rows[:, 0] - rows[:, 1])
    model = ELMRegressor(32, random_state=0).partial_fit(rows[:10_000], values[:10_000])
    expected = model.hidden_.scale_
    model = save_and_load(model, tmp_path / "stream.npz") if is_reloaded else model
    fit_in_chunks(model, rows[10_000:], values[10_000:], 2500)
    np.testing.assert_array_equal(model.hidden_.scale_, expected)
