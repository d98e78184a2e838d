"""The errors of `save`, and its effects on the file system."""

import enum
import os
import stat

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

from telm_owa import ELMClassifier, ELMRegressor, load, save
from tests.support.arrays import make_object_array
from tests.support.problems import make_dataset
from tests.support.saved_samples import FORMAT_1_CLASSIFIER_PATH

X, y, Y = make_dataset(60)


def test_save_raises_value_error_for_labels_that_need_pickle_and_keeps_file(path):
    class Size(enum.StrEnum):
        SMALL, MEDIUM, LARGE = "s", "m", "l"

    path.write_bytes(b"old")
    with pytest.raises(ValueError, match="Size without pickle"):
        save(ELMClassifier(8).fit(X, make_object_array(*Size)[y]), path)
    assert path.read_bytes() == b"old"


def test_save_raises_error_for_unfitted_foreign_or_inconsistent_model(path):
    with pytest.raises(NotFittedError):
        save(ELMRegressor(), path)
    with pytest.raises(TypeError, match="ELMRegressor"):
        save({}, path)
    model = load(FORMAT_1_CLASSIFIER_PATH)
    model.intercept_ = model.intercept_[:2]
    with pytest.raises(ValueError, match="inconsistent"):
        save(model, path)
    assert not path.exists()


def test_failed_write_keeps_existing_file_and_removes_temporary_file(path, monkeypatch):
    def simulate_full_disk(file, **arrays):
        file.write(b"PK")
        raise OSError("no space left")

    path.write_bytes(b"old")
    monkeypatch.setattr(np, "savez", simulate_full_disk)
    with pytest.raises(OSError, match="no space"):
        save(load(FORMAT_1_CLASSIFIER_PATH), path)
    assert list(path.parent.iterdir()) == [path]
    assert path.read_bytes() == b"old"


def test_save_keeps_path_and_permissions(tmp_path):
    (path := tmp_path / "model").touch(0o600)
    mode = path.stat().st_mode
    save(load(FORMAT_1_CLASSIFIER_PATH), str(path))
    assert (list(tmp_path.iterdir()), path.stat().st_mode) == ([path], mode)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_save_raises_value_error_for_non_regular_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    for destination in (pipe, tmp_path):
        with pytest.raises(ValueError, match="not a regular file"):
            save(load(FORMAT_1_CLASSIFIER_PATH), destination)
    assert pipe.is_fifo() and list(tmp_path.iterdir()) == [pipe]


@pytest.mark.skipif(os.name != "posix", reason="only POSIX can sync a directory")
def test_save_syncs_file_before_rename_and_directory_after_it(path, monkeypatch):
    calls = []

    def record_sync(descriptor):
        calls.append((stat.S_ISDIR(os.fstat(descriptor).st_mode), path.exists()))

    monkeypatch.setattr(os, "fsync", record_sync)
    save(load(FORMAT_1_CLASSIFIER_PATH), path)
    assert calls == [(False, False), (True, True)]


@pytest.mark.skipif(os.name != "posix", reason="needs file groups")
@pytest.mark.parametrize("is_chown_allowed", [True, False])
def test_save_keeps_group_or_else_gives_new_group_no_access(path, monkeypatch, is_chown_allowed):
    def deny_chown(*arguments):
        raise PermissionError

    path.touch()
    default_group = path.stat().st_gid
    groups = {default_group + 1} if os.geteuid() == 0 else set(os.getgroups()) - {default_group}
    if not groups:
        pytest.skip("the user has only one group")
    os.chown(path, -1, group := groups.pop())
    path.chmod(0o640)
    if not is_chown_allowed:
        monkeypatch.setattr(os, "chown", deny_chown)
    save(load(FORMAT_1_CLASSIFIER_PATH), path)
    expected = (group, 0o640) if is_chown_allowed else (default_group, 0o600)
    assert (path.stat().st_gid, stat.S_IMODE(path.stat().st_mode)) == expected


@pytest.mark.parametrize("directory_name", ["absent", "file"])
def test_os_error_names_requested_path(tmp_path, directory_name):
    (tmp_path / "file").touch()
    path = tmp_path / directory_name / "model.npz"
    with pytest.raises((FileNotFoundError, NotADirectoryError)) as error:
        save(load(FORMAT_1_CLASSIFIER_PATH), path)
    assert error.value.filename == str(path)
