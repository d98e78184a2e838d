"""Validation and chunk alignment of Dask arrays. Importing this module does not import Dask."""

from importlib import import_module
from typing import Any

import numpy as np

from .arrays import convert_to_array, is_dask_array


def ensure_row_chunks(X: Any) -> Any:
    """Rechunk X, if necessary, so that each chunk has all the columns."""
    if X.ndim != 2 or X.shape[1] == 0:
        raise ValueError(f"X must be 2-D with at least one feature, got shape {X.shape}")
    return X if X.numblocks[1] == 1 else X.rechunk({1: -1})


def ensure_known_shape(array: Any) -> Any:
    """Return an equal array whose chunk sizes are known, which may compute it once."""
    if not np.isnan(array.shape).any():
        return array
    dask = import_module("dask")
    shapes = dask.compute(*map(dask.delayed(np.shape), list_blocks(array)))
    sizes = np.reshape(shapes, (*array.numblocks, array.ndim))
    chunks = tuple(
        tuple(np.moveaxis(sizes[..., axis], axis, 0).reshape(count, -1)[:, 0].tolist())
        for axis, count in enumerate(array.numblocks)
    )
    return array.map_blocks(_return_block, chunks=chunks, dtype=array.dtype)


def _return_block(block: Any) -> Any:
    return block


def list_blocks(array: Any) -> list[Any]:
    """Return the array's blocks as delayed values, in row-major order."""
    if hasattr(array, "to_delayed"):
        return list(array.to_delayed().ravel())
    # With array query planning, an array is an expression that has only a graph and keys.
    array = array.optimize()
    layer_name = f"blocks-{array.name}"
    graph = import_module("dask.highlevelgraph").HighLevelGraph.from_collections(
        layer_name, array.__dask_graph__(), ()
    )
    keys = import_module("dask.core").flatten(array.__dask_keys__())
    return [import_module("dask.delayed").Delayed(key, graph, layer=layer_name) for key in keys]


def split_like_chunks(X: Any, name: str, values: Any) -> list[Any]:
    """Split the argument `name` into one block for each row chunk of X."""
    if values is None:
        return [None] * X.numblocks[0]
    if is_dask_array(values):
        values = ensure_known_shape(values)
    elif not np.ma.isMaskedArray(values):
        values = convert_to_array(name, values)
    if values.ndim == 0 and name == "sample_weight":
        return [values] * X.numblocks[0]
    if values.ndim == 0 or len(values) != len(X):
        raise ValueError(f"X has {len(X)} rows, but {name} has shape {values.shape}")
    if not is_dask_array(values):
        return np.split(values, np.cumsum(X.chunks[0][:-1], dtype=np.intp))
    return list_blocks(values.rechunk((X.chunks[0], *values.shape[1:])))
