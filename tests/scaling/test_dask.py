"""Dask arrays, on the local schedulers and on a cluster of two processes."""

import os

import dask.array as da
import distributed
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone

from telm_owa import ELMClassifier, ELMRegressor, TELMOWAClassifier, TELMOWARegressor, stack_domains
from tests.support.assertions import assert_same_scores
from tests.support.estimators import WEAK_SOURCE_PARAMETERS, make_classifier, make_frozen_layer
from tests.support.problems import make_classification_problem, make_dataset

X, y, Y = make_dataset(10_000)
STRING_LABELS = np.array(["ash", "birch", "cedar"])[y]
LAYER = make_frozen_layer(X)


def to_dask(array, chunk_size=1500):
    return da.from_array(array, chunks=(chunk_size, *array.shape[1:]))


def fit_in_memory(model, *data, **options):
    return clone(model).set_params(precision="double", verbose=False).fit(*data, **options)


@pytest.mark.parametrize("chunks", [-1, (900, 4), ((0, 1, 4000, 0, 5999, 0), (6,))])
@pytest.mark.parametrize(
    ("model", "y_train"),
    [
        (ELMClassifier(LAYER, alpha=0.1, class_weight="balanced"), STRING_LABELS),
        (ELMClassifier(LAYER, alpha=0.1), (X[:, :3] > 0).astype(int)),
        (ELMRegressor(LAYER, alpha=0.1, fit_intercept=False), Y[:, 0]),
        (TELMOWAClassifier(LAYER, **WEAK_SOURCE_PARAMETERS), y == 0),
        (TELMOWARegressor(LAYER, **WEAK_SOURCE_PARAMETERS), Y),
    ],
)
def test_dask_fit_matches_in_memory_fit(model, y_train, chunks):
    weights, rows = np.arange(len(X)) % 4 / 2, da.from_array(X, chunks=chunks)
    model = clone(model).fit(rows, to_dask(y_train), sample_weight=weights)
    assert_same_scores(model, fit_in_memory(model, X, y_train, sample_weight=weights), X[:200])
    for method in ("predict", "decision_function", "predict_proba"):
        if hasattr(model, method):
            predicted, expected = getattr(model, method)(rows), getattr(model, method)(X)
            assert (predicted.shape, predicted.dtype) == (expected.shape, expected.dtype)
            if expected.dtype.kind == "f":
                np.testing.assert_allclose(predicted.compute(), expected, atol=1e-3)
            else:
                assert np.mean(predicted.compute() == expected) > 0.999


@pytest.mark.parametrize("n_rows", [600, 10_000])
def test_default_search_matches_in_memory_search(n_rows):
    model = TELMOWAClassifier(48, random_state=0).fit(to_dask(X[:n_rows], 450), y[:n_rows])
    reference = fit_in_memory(model, X[:n_rows], y[:n_rows])
    assert model.source_alpha_ == pytest.approx(reference.source_alpha_)
    assert_same_scores(model, reference, X[:200])


@pytest.mark.parametrize("container", [to_dask, np.asarray, list])
@pytest.mark.parametrize(
    ("estimator_class", "y_train"),
    [(TELMOWAClassifier, y), (TELMOWAClassifier, STRING_LABELS), (TELMOWARegressor, Y)],
)
def test_stacked_domains_match_in_memory_fit(estimator_class, y_train, container):
    rows, labels, sample_domain = stack_domains(
        source=(X[:2990], y_train[:2990]), target=(X[:30] + 1, y_train[:30]), unlabeled=X[-90:] + 1
    )
    model = estimator_class(LAYER, **WEAK_SOURCE_PARAMETERS).fit(
        to_dask(rows), container(labels), sample_domain=container(sample_domain)
    )
    reference = fit_in_memory(model, rows, labels, sample_domain=sample_domain)
    assert_same_scores(model, reference, X[:200])
    assert model.predict(X[:2]).dtype == reference.predict(X[:2]).dtype


def test_fit_raises_value_error_for_masked_labels():
    with pytest.raises(ValueError, match="NaN or None"):
        ELMClassifier(8).fit(to_dask(X), np.ma.masked_equal(y, 1))


def test_fit_accepts_sorted_classes_unknown_chunk_sizes_and_sparse_chunks():
    order = np.argsort(y)
    rows, labels = to_dask(X[order]), to_dask(y[order])
    is_selected = rows[:, 5] > 0
    model = ELMClassifier(LAYER, alpha=0.1).fit(
        rows[is_selected], labels[is_selected], sample_weight=2.0
    )
    reference = fit_in_memory(model, X[X[:, 5] > 0], y[X[:, 5] > 0], sample_weight=2.0)
    assert_same_scores(model, reference, X[:200])
    assert len(model.predict(rows[is_selected]).compute()) == (X[:, 5] > 0).sum()
    model.fit(rows.map_blocks(sparse.csr_array), labels)
    assert_same_scores(model, fit_in_memory(model, X, y), X[:200])


def test_predict_is_lazy_and_unaffected_by_later_refit():
    model, reads = ELMRegressor(LAYER).partial_fit(X[:500], Y[:500]), []
    rows = to_dask(X).map_blocks(lambda block: reads.append(1) or block, meta=X[:0])
    predicted, expected = model.predict(rows), model.predict(X)
    assert not reads
    model.fit(X, -Y)
    np.testing.assert_allclose(predicted.compute(), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("rows", "y_train", "options", "message"),
    [
        (np.vstack([X[1:], np.full((1, 6), np.nan)]), Y, {}, "NaN"),
        (X, Y[1:], {}, "rows"),
        (X[:, 0], Y, {}, "2-D"),
        (X[:0], Y[:0], {}, "needs rows"),
        (X, Y, {"sample_weight": 0}, "zero"),
        (X, Y, {"sample_domain": np.arange(len(X)) // 1500}, "none is negative"),
        (X, Y, {"sample_domain": -np.ones(len(X))}, "no source rows"),
    ],
)
def test_fit_raises_value_error_for_invalid_input(rows, y_train, options, message):
    with pytest.raises(ValueError, match=message):
        TELMOWARegressor(8).fit(to_dask(rows), to_dask(y_train), **options)


def test_verbose_fit_shows_progress(capsys):
    ELMRegressor(8, verbose=True).fit(to_dask(X), Y)
    assert "100%" in capsys.readouterr().err


class TestOnCluster:
    @pytest.fixture(scope="class")
    @staticmethod
    def client():
        with (
            distributed.LocalCluster(
                n_workers=2,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            ) as cluster,
            distributed.Client(cluster) as client,
        ):
            yield client

    @pytest.mark.parametrize("verbose", [False, True])
    def test_cluster_fit_matches_in_memory_fit(self, client, capsys, verbose):
        model = TELMOWAClassifier(LAYER, verbose=verbose, **WEAK_SOURCE_PARAMETERS).fit(
            to_dask(X), to_dask(STRING_LABELS)
        )
        assert ("100%" in capsys.readouterr().err) == verbose
        assert_same_scores(model, fit_in_memory(model, X, STRING_LABELS), X)
        assert np.mean(model.predict(to_dask(X)).compute() == STRING_LABELS) > 0.9

    def test_fit_survives_worker_exit(self, client, tmp_path):
        test_pid = os.getpid()

        def read_block(block, block_id=None):
            if block_id[0] == 5 and os.getpid() != test_pid:
                read_count = len(list(tmp_path.iterdir()))
                (tmp_path / f"{read_count}-{os.getpid()}").touch()
                if read_count == 1:  # the second pass, which accumulates the sufficient statistics
                    os._exit(1)
            return block

        model = ELMRegressor(LAYER, alpha=0.1).fit(to_dask(X).map_blocks(read_block, meta=X[:0]), Y)
        reader_pids = [path.name.split("-")[1] for path in sorted(tmp_path.iterdir())]
        assert reader_pids[1] != reader_pids[2]
        assert_same_scores(model, fit_in_memory(model, X, Y), X[:200])


def test_predict_accepts_unknown_column_count():
    problem = make_classification_problem()
    rows, model = da.from_array(problem.X_test, (30, 4)), make_classifier(64).fit(*problem.source)
    predicted = model.predict(rows[:, da.ones(8, dtype=bool, chunks=4)])
    assert_array_equal(predicted.compute(), model.predict(problem.X_test))
