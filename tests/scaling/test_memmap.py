"""Fitting and predicting on memory-mapped arrays."""

import numpy as np
import pytest
from sklearn.base import clone

from telm_owa import ELMRegressor, TELMOWAClassifier
from tests.support.assertions import assert_same_scores
from tests.support.memory import trace_peak_bytes
from tests.support.problems import make_dataset


def save_as_memmap(path, array):
    np.save(path, array)
    return np.load(path, mmap_mode="r")


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", ">f4", "i2"])
def test_memmap_fit_matches_in_memory_fit(tmp_path, dtype, order):
    X, _, Y = make_dataset(3000)
    X = (10 * X).astype(dtype, order=order)
    X_memmap = save_as_memmap(tmp_path / "X.npy", X)
    model = ELMRegressor(48, random_state=0).fit(X_memmap, save_as_memmap(tmp_path / "Y.npy", Y))
    reference = clone(model).set_params(precision="double").fit(X.astype(float), Y)
    assert_same_scores(model, reference, X_memmap)
    assert_same_scores(model, reference, X_memmap[::-3])
    assert type(model.predict(X_memmap)) is np.ndarray


def test_fit_accepts_unaligned_memmap(tmp_path):
    X, _, Y = make_dataset(500)
    (tmp_path / "X").write_bytes(b"abc" + X.tobytes())
    unaligned = np.memmap(tmp_path / "X", float, "r", offset=3, shape=X.shape)
    model = ELMRegressor(48, random_state=0).fit(unaligned, Y)
    assert_same_scores(model, clone(model).fit(X, Y), unaligned)


@pytest.mark.parametrize("method", ["fit", "stacked", "weighted", "partial_fit"])
def test_memmap_is_not_copied(tmp_path, method):
    X, y, _ = make_dataset(1000, 128)
    X = save_as_memmap(tmp_path / "X.npy", np.tile(X.astype(np.float32), (100, 1)))
    y = np.tile(y, 100)
    is_target = np.arange(len(y)) % 5000 == 0
    model = TELMOWAClassifier(16, random_state=0)
    fit = {
        "fit": lambda: model.fit(X, y),
        "stacked": lambda: model.fit(X, y, sample_domain=np.where(is_target, -1, 1)),
        "weighted": lambda: model.fit(X, y, sample_weight=~is_target),
        "partial_fit": lambda: model.partial_fit(X, y, [0, 1, 2]),
    }[method]
    _, peak_bytes = trace_peak_bytes(lambda: fit().predict(X))
    assert peak_bytes < X.nbytes / 3


def test_fit_raises_value_error_for_nan_in_last_row(tmp_path):
    X, _, Y = make_dataset(50_000)
    X[-1, -1] = np.nan
    with pytest.raises(ValueError, match="NaN"):
        ELMRegressor(16).fit(save_as_memmap(tmp_path / "X.npy", X), Y)
