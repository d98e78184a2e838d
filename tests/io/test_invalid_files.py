"""`load` on foreign, corrupted and fuzzed files."""

import copy
import pickle
import random
from pathlib import Path

import numpy as np
import pytest

from telm_owa import ELMRegressor, load, save
from telm_owa._io.archive import FORMAT_VERSION
from telm_owa._io.formats.v3 import RECORDS
from tests.support.archives import read_archive, write_archive
from tests.support.arrays import make_object_array
from tests.support.assertions import assert_same_scores
from tests.support.estimators import compute_scores
from tests.support.problems import make_dataset
from tests.support.saved_samples import (
    FORMAT_1_CLASSIFIER_PATH,
    SAMPLE_NAMES,
    continue_training,
    read_sample_archives,
)
from tests.support.subprocesses import run_isolated

X, y, Y = make_dataset(60)


def test_load_raises_error_for_missing_foreign_or_newer_file(path):
    with pytest.raises(FileNotFoundError):
        load(path)
    for content in (
        b"",
        b"text",
        pickle.dumps(ELMRegressor()),
        FORMAT_1_CLASSIFIER_PATH.read_bytes()[:-30],
    ):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="cannot load"):
            load(path)
    np.savez(path, X=X)
    with pytest.raises(ValueError, match="not written by"):
        load(path)
    header, arrays = read_archive(FORMAT_1_CLASSIFIER_PATH)
    write_archive(path, {**header, "version": 99}, arrays)
    with pytest.raises(ValueError, match=r"version is 99.*upgrade"):
        load(path)
    write_archive(path, header, {**arrays, "array_0": make_object_array(1, "a")})
    with pytest.raises(ValueError, match="allow_pickle"):
        load(path)


def test_load_raises_value_error_for_complex_array(path):
    header, arrays = read_archive(FORMAT_1_CLASSIFIER_PATH)
    for name, array in arrays.items():
        write_archive(path, header, {**arrays, name: np.ones(array.shape, complex)})
        with pytest.raises(ValueError, match="complex"):
            load(path)


def test_corrupted_bytes_raise_value_error_or_leave_scores_unchanged(path):
    content = FORMAT_1_CLASSIFIER_PATH.read_bytes()
    model = load(FORMAT_1_CLASSIFIER_PATH)
    rng = random.Random(0)
    error_count = 0
    for trial in range(300):
        corrupted, index = bytearray(content), rng.randrange(len(content))
        corrupted[index] ^= 1 << rng.randrange(8)
        path.write_bytes(corrupted if trial % 5 else content[:index])
        try:
            loaded = load(path)
        except ValueError:
            error_count += 1
        else:
            assert_same_scores(loaded, model, X, 0)
    assert error_count > 200


REPLACEMENT_VALUES = [
    None,
    True,
    -1,
    0,
    7,
    2**70,
    0.5,
    "x",
    {"float": "nan"},
    {"tuple": []},
    {"dict": []},
]
ARRAY_MUTATIONS = [
    lambda a: a[:-1],
    lambda a: a[:0],
    lambda a: a[..., :-1],
    lambda a: a[None],
    lambda a: a.T,
    lambda a: np.concatenate([a, a]),
    lambda a: a.astype("U3"),
    lambda a: np.ones(a.shape, np.int64),
    lambda a: np.ones(a.shape, complex),
    lambda a: np.full(a.shape, np.nan),
    lambda a: np.full_like(a, 99),
    lambda a: np.array(1.0),
]


def walk_json(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, (dict, list)):
            yield from walk_json(child)


def mutate_archive(header, arrays, rng):
    if rng.random() < 0.4:
        name, mutation_index = rng.choice(sorted(arrays)), rng.randrange(len(ARRAY_MUTATIONS))
        arrays[name] = ARRAY_MUTATIONS[mutation_index](arrays[name])
        return f"mutation {mutation_index} of {name}"
    node, key = rng.choice(list(walk_json(header.get("model") or header)))
    if rng.random() < 0.2:
        return f"no {key}: {node.pop(key)}"
    old_value = node[key]
    node[key] = rng.choice([*REPLACEMENT_VALUES, {"array": rng.choice([*arrays])}])
    return f"{key}: {old_value} -> {node[key]}"


def fuzz_loader(directory, n_trials, seed, version):
    path, rng = Path(directory) / "model.npz", random.Random(seed)
    failures, error_count = [], 0
    archives = read_sample_archives(version)
    names = sorted(archives)
    for _ in range(n_trials):
        name = rng.choice(names)
        header, arrays = copy.deepcopy(archives[name])
        mutation = mutate_archive(header, arrays, rng)
        write_archive(path, header, arrays)
        try:
            model = load(path)
        except ValueError:
            error_count += 1
            continue
        try:  # a model that loads must give finite scores or raise ValueError
            assert np.isfinite(compute_scores(model, X)).all()
            if (updated := continue_training(model, name, X)) is not None:
                assert np.isfinite(compute_scores(updated, X)).all()
        except ValueError:
            pass
        except Exception as error:
            failures.append(f"{name}, {mutation[:150]}: {error!r:.150}")
    assert not failures, "\n".join(failures)
    assert error_count > n_trials / 2


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_fuzzed_file_raises_value_error_or_gives_finite_scores(tmp_path, version):
    run_isolated(fuzz_loader, str(tmp_path), 1000, 0, version)


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_load_raises_value_error_for_unknown_or_missing_key(samples, path, name):
    save(samples[name], path)
    header, arrays = read_archive(path)
    records = [header, header["parameters"]]
    records += [node[key] for node, key in walk_json(header) if key in RECORDS]
    for record in records:
        record["extra_key"] = 1
        write_archive(path, header, arrays)
        with pytest.raises(ValueError, match=r"unknown keys.*extra_key"):
            load(path)
        del record["extra_key"]
        key, value = record.popitem()
        write_archive(path, header, arrays)
        with pytest.raises(ValueError, match=f"lacks.*{key}"):
            load(path)
        record[key] = value
    write_archive(path, header, arrays | {"extra_key": X})
    with pytest.raises(ValueError, match=r"unknown keys.*extra_key"):
        load(path)
