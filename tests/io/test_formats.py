"""The stored samples of every format version, and the format's documentation."""

from importlib.util import find_spec

import numpy as np
import pytest

from telm_owa import load
from telm_owa._io.formats.v3 import RECORDS
from tests.support.archives import read_archive, save_and_load, write_archive
from tests.support.assertions import assert_same_scores
from tests.support.estimators import compute_scores
from tests.support.paths import REPOSITORY_ROOT
from tests.support.problems import make_dataset
from tests.support.saved_samples import (
    EXPECTED_SCORE_PATHS,
    FORMAT_1_CLASSIFIER_PATH,
    SAMPLE_NAMES,
    continue_training,
)
from tests.support.subprocesses import run_isolated

X, y, Y = make_dataset(60)


def check_stored_samples(resave_path=None):
    for expected_path in EXPECTED_SCORE_PATHS:
        name = expected_path.name.split(".")[0]
        model = load(expected_path.with_name(f"{name}.npz"))
        model = save_and_load(model, resave_path) if resave_path else model
        with np.load(expected_path) as file:
            rows, expected = file["X"], dict(file)
        atol = 2e-4 * np.abs(expected["scores"]).max()
        np.testing.assert_allclose(
            compute_scores(model, rows), expected["scores"], atol=atol, err_msg=name
        )
        if "deviations" in expected:
            actual = model.predict(rows, return_std=True)[1]
            np.testing.assert_allclose(actual, expected["deviations"], rtol=1e-9, err_msg=name)
        if (updated := continue_training(model, name, rows)) is not None:
            actual = compute_scores(updated, rows)
            np.testing.assert_allclose(actual, expected["later_scores"], atol=atol, err_msg=name)


def test_stored_samples_of_every_format_version_give_expected_scores(samples):
    assert sorted(samples) == SAMPLE_NAMES
    assert load(FORMAT_1_CLASSIFIER_PATH)._state.stored_neighbors is not None
    check_stored_samples()


def test_stored_samples_of_every_format_version_can_be_saved_again(path):
    check_stored_samples(resave_path=path)


def test_stored_samples_load_on_baseline_instruction_set():
    if find_spec("telm_owa._core_baseline") is None:
        pytest.skip("this build has no baseline module")
    run_isolated(check_stored_samples, TELM_OWA_ISA="baseline")


def test_load_accepts_other_byte_order(path):
    for expected_path in EXPECTED_SCORE_PATHS:
        original_path = expected_path.with_name(expected_path.name.replace(".expected", ""))
        header, arrays = read_archive(original_path)
        write_archive(
            path,
            header,
            {name: array.astype(array.dtype.newbyteorder()) for name, array in arrays.items()},
        )
        assert_same_scores(load(path), load(original_path), X, 0)


def test_manual_lists_every_field_of_format():
    page = (REPOSITORY_ROOT / "docs/saved-models.md").read_text("utf-8").splitlines()
    for name, (_, fields, _) in RECORDS.items():
        rows = " ".join(line for line in page if line.startswith(f"| `{name}` |"))
        assert [field for field in fields if f"`{field}`" not in rows] == [], name
