"""Paths and binary file objects: atomic and durable writes, and seekable reads."""

import errno
import io
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any

type PathOrFile = str | os.PathLike[str] | IO[bytes]

_DEFAULT_MODE = 0o666  # before the umask
_OWNER_ONLY_MODE = 0o600


def describe_file(path: PathOrFile) -> str:
    """Return the name to use in error messages."""
    if isinstance(path, (str, os.PathLike)):
        return os.fspath(path)
    name = getattr(path, "name", None)
    return name if isinstance(name, str) and name else f"the {type(path).__name__} object"


@contextmanager
def open_for_reading(path: PathOrFile) -> Iterator[IO[bytes]]:
    """Yield a seekable file. The caller's file object is not closed."""
    if isinstance(path, (str, os.PathLike)):
        with Path(path).open("rb") as file, open_for_reading(file) as seekable_file:
            yield seekable_file
        return
    _check_binary_file(path, "read")
    yield path if hasattr(path, "seekable") and path.seekable() else io.BytesIO(path.read())


@contextmanager
def open_for_writing(path: PathOrFile) -> Iterator[IO[bytes]]:
    """Yield a seekable file, whose content reaches `path` only if the block raises nothing."""
    if not isinstance(path, (str, os.PathLike)):
        _check_binary_file(path, "write")
        buffer = io.BytesIO()  # zipfile seeks backward, which fails in append mode and in gzip
        yield buffer
        _write_all(path, buffer.getvalue())
        return
    try:
        with _replace_atomically(path) as file:
            yield file
    except OSError as error:  # its filename is that of the temporary file
        if error.errno is None:
            raise type(error)(f"cannot save to {os.fspath(path)}: {error}") from error
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _check_binary_file(file: Any, method_name: str) -> None:
    if not hasattr(file, method_name) or isinstance(file, io.TextIOBase):
        raise TypeError(
            f"path must be a str, a path or a binary file object, got {type(file).__name__}"
        )


def _write_all(file: IO[bytes], content: bytes) -> None:
    written_count = file.write(content)
    while isinstance(file, io.RawIOBase) and written_count < len(content):  # a partial write
        written_count += file.write(memoryview(content)[written_count:])
    if hasattr(file, "flush"):
        file.flush()


@contextmanager
def _replace_atomically(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    output_path = Path(path).resolve()
    old_status = output_path.stat() if output_path.exists() else None
    if old_status and not stat.S_ISREG(old_status.st_mode):  # never replace a pipe or a device
        raise ValueError(f"cannot save to {os.fspath(path)}: it is not a regular file")
    temporary_path = output_path.with_name(f".{uuid.uuid4().hex}.tmp")
    mode = _OWNER_ONLY_MODE if old_status else _DEFAULT_MODE
    try:
        with open(temporary_path, "xb", opener=partial(os.open, mode=mode)) as file:
            if old_status:
                _copy_permissions(old_status, temporary_path)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(output_path)
    finally:
        temporary_path.unlink(missing_ok=True)
    _sync_directory(output_path.parent)


def _copy_permissions(old_status: os.stat_result, path: Path) -> None:
    mode = stat.S_IMODE(old_status.st_mode)
    if hasattr(os, "chown"):
        for user_id, group_id in ((-1, old_status.st_gid), (old_status.st_uid, -1)):
            with suppress(OSError):  # the group needs membership, and the owner needs privileges
                os.chown(path, user_id, group_id)
        if path.stat().st_gid != old_status.st_gid:  # another group gets only what others have
            mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
    path.chmod(mode)


def _sync_directory(directory: Path) -> None:
    """Make a rename durable, where the directory can be opened and the file system supports it."""
    try:
        descriptor = os.open(directory, os.O_RDONLY)
    except PermissionError:  # Windows, or a directory without read permission
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):
            raise
    finally:
        os.close(descriptor)
