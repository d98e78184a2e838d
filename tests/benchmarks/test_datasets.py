import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pooch
import pytest
from scipy import sparse
from scipy.io import savemat

from benchmarks.common import data_files
from benchmarks.common.data_files import DataError, fetch_file
from benchmarks.common.datasets import PAPER_TASKS, Domain, Task, load_task, make_stratified_split

RED_WINE_FILE = "wine_quality/winequality-red.csv"
X = np.arange(12.0).reshape(4, 3)
LABELS = np.array([[1], [2], [1], [2]], dtype=np.uint8)


@pytest.fixture
def write_data_file(tmp_path, monkeypatch):
    """Return a function that writes text or MATLAB variables to a file, and pins its hash."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, str):
            path.write_text(content)
        else:
            savemat(path, content)
        monkeypatch.setitem(data_files.SHA256, name, pooch.file_hash(path))
        return path

    return write


@pytest.fixture
def served_file(tmp_path, monkeypatch, write_data_file):
    """The file that a loopback server serves at RED_WINE_FILE's pinned URL path."""
    path = tmp_path.joinpath("site", *data_files.ORIGINS["wine_quality"], "winequality-red.csv")
    path.parent.mkdir(parents=True)
    write_data_file(RED_WINE_FILE, "original").rename(path)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(data_files, "DOWNLOAD_ROOT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache" / name)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield path
        server.shutdown()


def test_download_is_cached(served_file):
    assert fetch_file(RED_WINE_FILE).read_text() == "original"
    served_file.unlink()
    assert fetch_file(RED_WINE_FILE).read_text() == "original"


def test_corrupt_cache_is_downloaded_again(served_file):
    fetch_file(RED_WINE_FILE).write_text("modified")
    assert fetch_file(RED_WINE_FILE).read_text() == "original"


@pytest.mark.parametrize("corrupt", [lambda path: path.unlink(), lambda path: path.write_text("x")])
def test_failed_download_raises_data_error_with_file_name(served_file, corrupt):
    corrupt(served_file)
    with pytest.raises(DataError, match=f"{RED_WINE_FILE} could not be downloaded"):
        fetch_file(RED_WINE_FILE)


def test_missing_file_raises_data_error_with_file_name(tmp_path):
    with pytest.raises(DataError, match=r"dslr_SURF_L10\.mat is missing"):
        load_task("D→W", tmp_path)


def test_corrupt_file_raises_data_error_with_file_name(tmp_path, write_data_file):
    write_data_file(RED_WINE_FILE, "original").write_text("modified")
    with pytest.raises(DataError, match=r"winequality-red\.csv is corrupt"):
        fetch_file(RED_WINE_FILE, tmp_path)


def test_paper_has_22_tasks():
    assert len(PAPER_TASKS) == 22


def test_unknown_task_raises_value_error_with_choices():
    with pytest.raises(ValueError, match="MNIST→USPS"):
        load_task("MNIST")


@pytest.mark.parametrize(
    ("name", "file_name", "suffixes", "to_stored_layout"),
    [
        ("MNIST→USPS", "usps_mnist/USPS_vs_MNIST.mat", ("_tar", "_src"), np.transpose),
        ("MSRC→VOC", "msrc_voc/MSRC_vs_VOC.mat", ("_src", "_tar"), sparse.csc_array),
        ("people→org", "reuters/org_vs_people_1.mat", "ts", lambda X: sparse.csc_array(X.T)),
    ],
)
def test_two_domain_file_loads_with_samples_in_rows(
    tmp_path, write_data_file, name, file_name, suffixes, to_stored_layout
):
    source, target = suffixes
    features = {f"X{source}": to_stored_layout(X), f"X{target}": to_stored_layout(X[:2])}
    write_data_file(
        file_name,
        features | {f"Y{source}": sparse.csc_array(1.0 * LABELS), f"Y{target}": LABELS[:2]},
    )
    task = load_task(name, tmp_path)
    assert sparse.issparse(task.source.X) == (task.family == "Reuters")
    np.testing.assert_array_equal(sparse.csr_array(task.source.X).toarray(), X)
    assert task.source.y.tolist() == [1, 2, 1, 2]
    assert task.target.X.shape == (2, 3)


def test_office_counts_load_as_float64(tmp_path, write_data_file):
    for name in ("dslr", "Caltech10"):
        write_data_file(
            f"office_caltech_surf/{name}_SURF_L10.mat", {"fts": np.uint8(X), "labels": LABELS}
        )
    assert load_task("D→C", tmp_path).target.X.dtype == np.float64


def test_text_files_load(tmp_path, write_data_file):
    write_data_file("gas_drift/batch1.dat", "1 1:0.5 2:-3\n")
    write_data_file("gas_drift/batch3.dat", "4 1:7 2:8\n")
    gas = load_task("batch1→batch3", tmp_path)
    assert (gas.source.X.tolist(), gas.target.y.tolist()) == ([[0.5, -3]], [4])
    assert not gas.is_regression

    write_data_file(RED_WINE_FILE, "a;b;quality\n1;2;5\n3;4;6\n")
    write_data_file("wine_quality/winequality-white.csv", "a;b;quality\n0;0;7\n0;0;8\n")
    wine = load_task("red→white", tmp_path)
    assert (wine.source.X.tolist(), wine.target.y.tolist()) == ([[1, 2], [3, 4]], [7, 8])
    assert wine.is_regression


def make_task(is_regression=False):
    domain = Domain(np.arange(73.0)[:, None], np.repeat([0, 1, 2], [50, 21, 2]))
    return Task("toy", "Toy", domain, domain, is_regression)


@pytest.mark.parametrize(
    ("size", "expected"),
    [({}, [10, 4, 1]), ({"fraction": 0.4}, [20, 8, 1]), ({"count": 2}, [2] * 3)],
)
def test_split_is_stratified_by_class(size, expected):
    split = make_stratified_split(make_task(), 0, **size)
    assert np.bincount(split.labeled.y).tolist() == expected
    assert sorted(np.vstack([split.labeled.X, split.test.X]).ravel()) == list(range(73))


def test_splits_are_seeded_and_nested():
    def get_labeled_mask(seed, **size):
        return make_stratified_split(make_task(), seed, **size).is_labeled

    assert (get_labeled_mask(1) == get_labeled_mask(1)).all()
    assert (get_labeled_mask(1) != get_labeled_mask(2)).any()
    assert get_labeled_mask(1, fraction=0.5)[get_labeled_mask(1)].all()


def test_regression_task_is_one_stratum():
    assert len(make_stratified_split(make_task(is_regression=True), 0, count=5).labeled.y) == 5


@pytest.mark.parametrize("size", [{"fraction": 0}, {"fraction": 1}, {"count": 0}, {"count": 3}])
def test_invalid_size_raises_value_error(size):
    ((name, value),) = size.items()
    with pytest.raises(ValueError, match=f"^{name} must be .*, got {value}$"):
        make_stratified_split(make_task(), 0, **size)
