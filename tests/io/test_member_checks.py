"""`load` rejects a member's name, shape or size before it reads the data."""

import io
import json
import tracemalloc
import zipfile
from functools import cache

import numpy as np
import pytest

from telm_owa import load
from telm_owa._io.archive import FORMAT_VERSION
from telm_owa._io.members import ArchiveMembers
from tests.support.assertions import assert_same_scores
from tests.support.saved_samples import read_sample_archives

VERSIONS = range(1, FORMAT_VERSION + 1)
get_archives = cache(read_sample_archives)


def encode_array(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def build_archive(header, arrays, replacements=(), compression=zipfile.ZIP_STORED):
    """`replacements` maps member names to their bytes."""
    arrays = arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)}
    members = {name: encode_array(array) for name, array in arrays.items()} | dict(replacements)
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(f"{name}.npy", content)
    return io.BytesIO(buffer.getvalue())


@pytest.fixture
def names_read(monkeypatch):
    """The members whose data `load` has asked for."""
    names, read_arrays = set(), ArchiveMembers.read_arrays

    def record_names(members, requested_names):
        names.update(requested_names)
        return read_arrays(members, requested_names)

    monkeypatch.setattr(ArchiveMembers, "read_arrays", record_names)
    return names


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("name", ["classifier", "streamed", "multi_label", "layer"])
def test_each_enlarged_member_is_rejected_before_any_array_is_read(version, name, names_read):
    header, arrays = get_archives(version)[name]
    for member_name, array in arrays.items():
        for axis in range(array.ndim):
            shape = (*array.shape[:axis], 1000, *array.shape[axis + 1 :])
            with pytest.raises(ValueError, match=r"inconsistent|must have shape"):
                load(build_archive(header, arrays | {member_name: np.zeros(shape, array.dtype)}))
            assert names_read == {"header"}, member_name


@pytest.mark.parametrize("version", VERSIONS)
def test_wrong_name_or_size_is_rejected_before_any_array_is_read(version, names_read):
    header, arrays = get_archives(version)["regressor"]
    name, content = next(
        (name, encode_array(array)) for name, array in arrays.items() if array.size > 1
    )
    for replacements, message in [
        ({"extra": content}, "unknown keys"),
        ({name: content[:-8]}, "does not match its shape"),
        ({name: content + bytes(8)}, "does not match its shape"),
    ]:
        with pytest.raises(ValueError, match=message):
            load(build_archive(header, arrays, replacements))
    with pytest.raises(ValueError, match=f"lacks.*{name}"):
        load(build_archive(header, {key: arrays[key] for key in arrays.keys() - {name}}))
    assert names_read == {"header"}


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("target", ["header", "labels", "npy header"])
def test_highly_compressed_member_is_rejected_in_little_memory(version, target):
    header, arrays = get_archives(version)["classifier"]
    labels_name = next(name for name, array in arrays.items() if array.dtype.kind == "U")
    if target == "header":
        replacements = {"header": encode_array(np.zeros(2**25, np.uint8))}
    elif target == "labels":
        replacements = {labels_name: encode_array(arrays[labels_name].astype(f"U{2**22}"))}
    else:
        replacements = {
            labels_name: b"\x93NUMPY\2\0" + (2**25).to_bytes(4, "little") + bytes(2**25)
        }
    file = build_archive(header, arrays, replacements, zipfile.ZIP_DEFLATED)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="cannot load"):
            load(file)
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("version", VERSIONS)
def test_deflate_is_the_only_accepted_compression(version):
    archive, X = get_archives(version)["classifier"], np.eye(6)
    deflated = load(build_archive(*archive, compression=zipfile.ZIP_DEFLATED))
    assert_same_scores(deflated, load(build_archive(*archive)), X, 0)
    with pytest.raises(ValueError, match="compression method"):
        load(build_archive(*archive, compression=zipfile.ZIP_BZIP2))


def test_duplicate_member_is_rejected():
    file = build_archive(*get_archives(FORMAT_VERSION)["layer"])
    with zipfile.ZipFile(file, "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("header.npy", b"")
    file.seek(0)
    with pytest.raises(ValueError, match="duplicate members"):
        load(file)
