"""Tensors in bfloat16, and tensors that require a gradient.

PyTorch is not a test dependency. Without it, a stub that has its restrictions is used.
"""

import io
import sys
from importlib import import_module
from importlib.util import find_spec
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from telm_owa import HiddenLayer, TELMOWARegressor, load, save, stack_domains
from tests.support.problems import make_dataset


class StubTensor:
    def __init__(self, array, dtype, requires_grad=False):
        self._array, self.dtype, self.requires_grad = np.asarray(array, dtype), dtype, requires_grad
        self.shape = self._array.shape

    def __array__(self, dtype=None, copy=None):
        if self.requires_grad or self.dtype is ml_dtypes.bfloat16:
            raise RuntimeError("NumPy cannot read this tensor")
        return self._array

    def detach(self):
        return StubTensor(self._array, self.dtype)

    def float(self):
        return StubTensor(self._array, np.float32, self.requires_grad)

    def is_floating_point(self):
        return True

    def element_size(self):
        return self._array.itemsize


@pytest.fixture
def torch(monkeypatch):
    if find_spec("torch"):
        return import_module("torch")
    stub = SimpleNamespace(
        Tensor=StubTensor,
        tensor=StubTensor,
        bfloat16=ml_dtypes.bfloat16,
        float16=np.float16,
        float32=np.float32,
    )
    monkeypatch.setitem(sys.modules, "torch", stub)
    return stub


def compute_results(convert):
    """Use every argument that may be a tensor, with values that bfloat16 represents exactly."""
    X, _, Y = make_dataset(60)
    weights, bias, sample_weight = X[:6], X[6], 1 + X[:, 0] ** 2
    X, Y, weights, bias, sample_weight = (
        convert(array.astype(ml_dtypes.bfloat16).astype(np.float32))
        for array in (X, Y, weights, bias, sample_weight)
    )
    source = TELMOWARegressor(HiddenLayer(weights=weights, bias=bias))
    source.fit(X, Y, sample_weight=sample_weight)
    adapted = source.adapt(X, Y, X_unlabeled=X).adapt(X, Y)
    stacked = stack_domains((X, Y), (X, Y), X)
    file = io.BytesIO()
    save(source, file)
    loaded = load(io.BytesIO(file.getvalue()))
    score = adapted.score(X, Y, sample_weight)
    return adapted.predict(X), score, source.suggest(X), loaded.adapt(X, Y).predict(X), *stacked


def assert_same_results_as_float32(convert):
    for actual, expected in zip(compute_results(convert), compute_results(np.asarray), strict=True):
        assert_array_equal(actual, expected)


@pytest.mark.parametrize(
    ("dtype_name", "requires_grad"), [("bfloat16", False), ("bfloat16", True), ("float32", True)]
)
def test_tensor_gives_same_results_as_array(torch, dtype_name, requires_grad):
    dtype = getattr(torch, dtype_name)
    assert_same_results_as_float32(
        lambda array: torch.tensor(array, dtype=dtype, requires_grad=requires_grad)
    )


def test_bfloat16_array_gives_same_results_as_float32():
    assert_same_results_as_float32(lambda array: array.astype(ml_dtypes.bfloat16))
