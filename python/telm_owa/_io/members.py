"""The members of a .npz file, whose shapes and sizes are checked before their data is read."""

import io
import math
import os
import zipfile
from collections import Counter
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from .._native import core

_ZIP_SIGNATURE = b"PK"
_SUFFIX = ".npy"
# `save` does not compress. A file that another tool deflated may expand to the larger of these.
_MAX_EXPANDED_BYTES = 2**24
_MAX_EXPANSION_FACTOR = 32
_MAX_NPY_HEADER_BYTES = 1024
_HEADER_READERS = {
    (1, 0): np.lib.format.read_array_header_1_0,
    (2, 0): np.lib.format.read_array_header_2_0,
}


class ArchiveMembers:
    """A reader of the archive that extends from the file's position to its end."""

    def __init__(self, file: IO[bytes]):
        start = file.tell()
        if file.read(len(_ZIP_SIGNATURE)) != _ZIP_SIGNATURE:
            raise ValueError("it is not a .npz file")
        file.seek(0, os.SEEK_END)
        self._file_size = file.tell() - start
        self._archive = zipfile.ZipFile(file)
        entries = self._archive.infolist()
        if any(entry.header_offset != start for entry in entries[:1]):
            raise ValueError("it has other data between the file's position and the archive")
        self.names = [entry.filename.removesuffix(_SUFFIX) for entry in entries]
        self._entries = dict(zip(self.names, entries, strict=True))
        if duplicates := [name for name, count in Counter(self.names).items() if count > 1]:
            raise ValueError(f"the archive has duplicate members {duplicates}")

    def read_shape(self, name: str) -> tuple[int, ...]:
        """Read only the member's .npy header, and check it against the member's size."""
        entry = self._entries[name]
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} has the unsupported compression method {entry.compress_type}")
        with self._archive.open(entry) as member:
            version = np.lib.format.read_magic(member)
            if version not in _HEADER_READERS:
                raise ValueError(f"{name} has the unsupported .npy version {version}")
            # NumPy reads a header of any declared length before it checks that length.
            prefix = io.BytesIO(member.read(_MAX_NPY_HEADER_BYTES))
        shape, _, dtype = _HEADER_READERS[version](prefix)
        if dtype.hasobject:
            raise ValueError(f"{name} holds Python objects, which would need allow_pickle=True")
        if dtype.kind == "c":  # the core would discard the imaginary parts
            raise ValueError(f"{name} holds complex numbers")
        byte_count = entry.file_size - np.lib.format.MAGIC_LEN - prefix.tell()
        if byte_count != math.prod(shape) * max(dtype.itemsize, 1):
            raise ValueError(
                f"{name} has {byte_count} bytes, which does not match its shape {shape} "
                f"and dtype {dtype}"
            )
        return shape

    def read_arrays(self, names: list[str]) -> dict[str, NDArray[Any]]:
        """Read members that `read_shape` has checked, in the native byte order."""
        byte_count = sum(self._entries[name].file_size for name in names)
        limit = max(_MAX_EXPANDED_BYTES, _MAX_EXPANSION_FACTOR * self._file_size)
        if byte_count > limit:
            raise ValueError(
                f"its {self._file_size} bytes would expand to {byte_count}, over the limit of "
                f"{limit}; store the members without compression, as save does"
            )
        core.require_memory(byte_count, "the saved model", "load it on a larger machine")
        arrays = {}
        for name in names:
            with self._archive.open(self._entries[name]) as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
            arrays[name] = array.astype(array.dtype.newbyteorder("="), copy=False)
        return arrays
