"""The manual's generated tables match the committed results."""

import json
from importlib import import_module

import pytest

from benchmarks.common.publish import REPOSITORY, get_results_path, replace_blocks
from benchmarks.sweep.jobs import sample_shape


def read_results(benchmark):
    return json.loads(get_results_path(REPOSITORY, benchmark).read_text("utf-8"))


@pytest.mark.parametrize(
    ("benchmark_name", "page_name"),
    [
        ("accuracy", "accuracy.md"),
        ("scale", "scale.md"),
        ("speed", "performance.md"),
        ("sweep", "performance.md"),
    ],
)
def test_page_matches_results(benchmark_name, page_name):
    tables = import_module(f"benchmarks.{benchmark_name}.tables")
    page = (REPOSITORY / "docs" / page_name).read_text("utf-8")
    assert replace_blocks(page, tables.format_blocks(read_results(benchmark_name))) == page


def test_sweep_seed_reproduces_published_shapes():
    results = read_results("sweep")
    for record in results["cases"]:
        if not record["case"].endswith("text"):  # those shapes need the Reuters files
            shape = sample_shape(record["case"], record["size"], results["seed"], None, False)
            assert list(shape) == record["shape"], record["case"]
