"""Arrays with more than 2³¹ elements, and memory leaks."""

import numpy as np
import psutil
import pytest
from scipy import sparse

from telm_owa import HiddenLayer, TELMOWAClassifier, kernels
from tests.support.markers import requires_linux
from tests.support.problems import make_dataset
from tests.support.subprocesses import run_isolated

X, y, Y = make_dataset(200)


def check_64_bit_indexing(path):
    n_rows, n_features = 2**21 + 64, 1024
    rows = np.memmap(path, np.uint8, "w+", shape=(n_rows, n_features))  # a sparse file
    tail = np.random.default_rng(0).integers(0, 9, (64, n_features))
    rows[-64:] = tail
    labels, sample_domain = np.arange(n_rows) % 2, np.repeat([1, -1], [n_rows - 16, 16])
    weights = np.repeat([0.0, 1.0], [n_rows - 64, 64])
    layer = HiddenLayer(weights=tail[:2].T / 1e4, bias=[-2, -1.5], scaling=None)
    model, reference = TELMOWAClassifier(layer), TELMOWAClassifier(layer)
    model.fit(rows, labels, sample_domain=sample_domain, sample_weight=weights)
    reference.fit(tail, labels[-64:], sample_domain=sample_domain[-64:])
    actual = model.decision_function(rows)
    np.testing.assert_allclose(actual[-64:], reference.decision_function(tail), atol=1e-4)
    assert np.ptp(actual[-64:]) > 1e-3 > np.ptp(actual[:-64])


@requires_linux
def test_fit_and_predict_handle_more_than_2_to_the_31_elements(tmp_path):
    try:
        run_isolated(check_64_bit_indexing, str(tmp_path / "rows"))
    finally:
        (tmp_path / "rows").unlink(missing_ok=True)


def check_for_leaks():
    model = TELMOWAClassifier(16, source_alpha=0.1, n_threads=1).fit(X, y)
    sparse_row, nan_row = sparse.csr_array(X[:1]), np.full((1, 6), np.nan)

    def measure_rss_after(n_rounds):
        for _ in range(n_rounds):
            for _ in range(32):
                model.predict(X[:2])
                model.predict_proba(X[:2])
                kernels.gram(X[:9])
            model.decision_function(sparse_row)
            model.fit(X[:30], y[:30]).adapt(X[:9], y[:9], X_unlabeled=X[9:30])
            with pytest.raises(ValueError, match="NaN"):
                model.predict(nan_row)
        return psutil.Process().memory_info().rss

    before = measure_rss_after(100)
    assert measure_rss_after(1000) - before < 2**20  # 100 calls per round


def test_resident_memory_is_stable_over_100_000_calls():
    run_isolated(check_for_leaks)
