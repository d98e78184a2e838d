"""The ways to fit a large source. Each does its imports and setup, and returns the fit to time."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.frozen import FrozenEstimator

from benchmarks.scale.data import N_CLASSES, N_FEATURES, list_chunks
from telm_owa import HiddenLayer, TELMOWAClassifier

type Predict = Callable[[NDArray], NDArray]
type Fit = Callable[[], Predict]

ALPHA = 1.0
MAX_HPELM_ROWS = 1_000_000
STREAM = "partial_fit"


class Implementation(NamedTuple):
    prepare_fit: Callable[[NDArray, NDArray, HiddenLayer], Fit]
    required_module: str = "telm_owa"
    max_rows: float = inf

    @property
    def is_installed(self) -> bool:
        return find_spec(self.required_module) is not None


def _make_classifier(layer: HiddenLayer) -> TELMOWAClassifier:
    return TELMOWAClassifier(FrozenEstimator(layer), source_alpha=ALPHA)


def _prepare_stream_fit(X: NDArray, y: NDArray, layer: HiddenLayer) -> Fit:
    def fit() -> Predict:
        model = _make_classifier(layer)
        for chunk in list_chunks(len(X)):
            model.partial_fit(X[chunk], y[chunk], np.arange(N_CLASSES))
        _ = model.output_weights_  # triggers the deferred solve, which is part of the fit
        return model.predict

    return fit


def _prepare_memory_map_fit(X: NDArray, y: NDArray, layer: HiddenLayer) -> Fit:
    return lambda: _make_classifier(layer).fit(X, y).predict


def _prepare_dask_fit(X: NDArray, y: NDArray, layer: HiddenLayer) -> Fit:
    import dask.array as da

    def to_dask(array: NDArray) -> Any:  # da.from_array would copy the whole file into memory
        chunks = list_chunks(len(array))
        chunk_sizes = tuple(chunk.stop - chunk.start for chunk in chunks)
        return da.map_blocks(
            lambda block_id: array[chunks[block_id[0]]],
            chunks=(chunk_sizes, *((size,) for size in array.shape[1:])),
            meta=np.array(array[:0]),
            name=f"rows-{id(array)}",
        )

    _make_classifier(layer).fit(da.from_array(X[:9]), y[:9])  # triggers Dask's lazy imports
    return lambda: _make_classifier(layer).fit(to_dask(X), to_dask(y)).predict


def _prepare_hpelm_fit(precision: str, X: NDArray, y: NDArray, layer: HiddenLayer) -> Fit:
    from hpelm import HPELM

    # logit(h(x)) = x W + b, so x = 0 gives b, and the unit vectors give the rows of W.
    preactivations = logit(layer.transform(np.vstack([np.zeros(N_FEATURES), np.eye(N_FEATURES)])))
    b, W = preactivations[0], preactivations[1:] - preactivations[0]
    one_hot = np.eye(N_CLASSES, dtype=np.int8)[y]

    def fit() -> Predict:
        model = HPELM(N_FEATURES, N_CLASSES, batch=4096, precision=precision, norm=ALPHA)
        model.add_neurons(len(b), "sigm", -W, -b)  # hpelm's sigmoid is 1 / (1 + exp(+z))
        model.train(X, one_hot, "c")
        return lambda X_test: model.predict(X_test).argmax(axis=1)

    return fit


IMPLEMENTATIONS = {
    STREAM: Implementation(_prepare_stream_fit),
    "fit on a memory map": Implementation(_prepare_memory_map_fit),
    "fit on local Dask": Implementation(_prepare_dask_fit, "dask"),
    "hpelm, float64": Implementation(
        partial(_prepare_hpelm_fit, "double"), "hpelm", MAX_HPELM_ROWS
    ),
    "hpelm, float32": Implementation(
        partial(_prepare_hpelm_fit, "single"), "hpelm", MAX_HPELM_ROWS
    ),
}
