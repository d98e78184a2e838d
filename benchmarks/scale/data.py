"""The synthetic source, stored in .npy files that every implementation maps into memory."""

from pathlib import Path

import numpy as np
from numpy.lib.format import open_memmap
from numpy.typing import NDArray

N_FEATURES, N_CLASSES = 64, 10
CHUNK_ROW_COUNT = 50_000


def make_rows(n_rows: int, seed: int) -> tuple[NDArray, NDArray]:
    """Each class is four overlapping Gaussian clusters, so that a linear model underfits."""
    centers = np.random.default_rng(0).normal(0, 0.45, (4 * N_CLASSES, N_FEATURES))
    rng = np.random.default_rng([1, seed])
    clusters = rng.integers(len(centers), size=n_rows)
    X = rng.standard_normal((n_rows, N_FEATURES), np.float32)
    X += centers.astype(np.float32)[clusters]
    return X, (clusters % N_CLASSES).astype(np.int8)


def list_chunks(n_rows: int) -> list[slice]:
    starts = range(0, n_rows, CHUNK_ROW_COUNT)
    return [slice(start, min(start + CHUNK_ROW_COUNT, n_rows)) for start in starts]


def write_rows(directory: Path, n_rows: int) -> None:
    X = open_memmap(directory / "X.npy", "w+", np.float32, (n_rows, N_FEATURES))
    y = open_memmap(directory / "y.npy", "w+", np.int8, (n_rows,))
    for seed, chunk in enumerate(list_chunks(n_rows), start=1):
        X[chunk], y[chunk] = make_rows(chunk.stop - chunk.start, seed)
    X.flush()  # otherwise the write-back would overlap the first measurement
    y.flush()


def map_rows(directory: Path, n_rows: int) -> tuple[NDArray, NDArray]:
    X, y = (np.load(directory / name, mmap_mode="r")[:n_rows] for name in ("X.npy", "y.npy"))
    return X, y
