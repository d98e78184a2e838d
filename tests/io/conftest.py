import pytest

from tests.support.saved_samples import make_samples


@pytest.fixture(scope="package")
def samples():
    return make_samples()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"
