"""Writing saved models, and reading and editing their archives directly."""

import json

import numpy as np

from telm_owa import load, save


def save_and_load(model, path):
    save(model, path)
    return load(path)


def read_archive(path):
    """Return the decoded JSON header, and the other arrays by member name."""
    with np.load(path, allow_pickle=False) as archive:
        arrays = dict(archive)
    return json.loads(arrays.pop("header").tobytes()), arrays


def write_archive(path, header, arrays):
    np.savez(path, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
