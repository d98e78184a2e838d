"""`save` and `load` on binary file objects."""

import gzip
import io

import pytest

from telm_owa import ELMRegressor, load, save
from tests.support.assertions import assert_same_scores
from tests.support.problems import make_dataset

X, y, Y = make_dataset(60)
MODEL = ELMRegressor(16).fit(X, Y)


class Pipe(io.RawIOBase):
    """Not seekable, and transfers at most 100 bytes in each call."""

    def __init__(self):
        self.content = bytearray()

    def write(self, content):
        self.content += content[:100]
        return min(len(content), 100)

    def readinto(self, buffer):
        count = min(len(buffer), len(self.content), 100)
        buffer[:count] = self.content[:count]
        del self.content[:count]
        return count


@pytest.mark.parametrize("mode", ["wb", "ab"])
@pytest.mark.parametrize("open_file", [open, gzip.open])
def test_round_trip_starts_at_file_position_and_leaves_file_open(path, open_file, mode):
    with open_file(path, mode) as file:
        file.write(b"prefix")
        save(MODEL, file)
        assert not file.closed
    with open_file(path, "rb") as file:
        file.read(len(b"prefix"))
        assert_same_scores(load(file), MODEL, X, 0)
        assert not file.closed


def test_round_trip_through_unseekable_file_with_partial_transfers():
    save(MODEL, pipe := Pipe())
    assert_same_scores(load(pipe), MODEL, X, 0)


def test_load_raises_value_error_instead_of_reading_a_later_model():
    save(MODEL, buffer := io.BytesIO())
    save(ELMRegressor(8).fit(X, y), buffer)
    with pytest.raises(ValueError, match=r"BytesIO object.*not a \.npz"):
        load(buffer)
    buffer.seek(0)
    with pytest.raises(ValueError, match="other data"):
        load(buffer)


@pytest.mark.parametrize("file", [io.StringIO(), None, 3, b"model.npz"])
def test_other_types_raise_type_error(file):
    with pytest.raises(TypeError, match="binary file object"):
        save(MODEL, file)
    with pytest.raises(TypeError, match="binary file object"):
        load(file)
