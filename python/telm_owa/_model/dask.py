"""Lazy prediction on Dask arrays."""

from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from .._validation.dask import ensure_known_shape, ensure_row_chunks
from .._validation.features import validate_features
from .model import FittedModel, PredictionMethod

dask = import_module("dask")  # as Any, since most of Dask's API has no annotations

DEFAULT_TASK_THREADS = 1  # the scheduler already runs one task on each core


def broadcast_to_workers(value: Any) -> Any:
    """Make `value` one graph node: sent once to each worker, and not searched for collections."""
    return dask.delayed(value, traverse=False)


def predict_dask(
    model: FittedModel,
    method: PredictionMethod,
    X: Any,
    use_mixed_precision: bool,
    n_threads: int,
    estimator_name: str,
) -> Any:
    """Map `model.predict` over the row chunks of X."""
    X = ensure_row_chunks(ensure_known_shape(X) if np.isnan(X.shape[1:]).any() else X)
    n_threads = n_threads or DEFAULT_TASK_THREADS
    arguments = model, method, use_mixed_precision, n_threads, estimator_name
    empty_result = _predict_chunk(np.zeros((1, X.shape[1])), arguments)[:0]
    function: Any
    if hasattr(X, "to_delayed"):
        function, shared = (
            _predict_chunk,
            [broadcast_to_workers(arguments), dask.delayed(empty_result)],
        )
    else:  # with array query planning, map_blocks drops the graph of a delayed argument
        function, shared = (
            partial(_predict_chunk, arguments=arguments, empty_result=empty_result),
            [],
        )
    return X.map_blocks(
        function,
        *shared,
        meta=empty_result,
        chunks=(X.chunks[0], *empty_result.shape[1:]),
        drop_axis=[1] if empty_result.ndim == 1 else [],
    )


def _predict_chunk(
    X: Any,
    arguments: tuple[FittedModel, PredictionMethod, bool, int, str],
    empty_result: Any = None,
) -> Any:
    model, method, use_mixed_precision, n_threads, estimator_name = arguments
    if X.shape[0] == 0:
        return empty_result
    features = validate_features(X, model.feature_info, estimator_name)[0]
    return model.predict(method, features.to_native(), use_mixed_precision, n_threads)
