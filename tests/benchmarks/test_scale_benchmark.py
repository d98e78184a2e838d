"""The benchmark of large sources runs, and its implementations fit the same model."""

import json
from importlib.util import find_spec

from benchmarks.common.publish import get_results_path
from benchmarks.scale import __main__ as scale
from benchmarks.scale.implementations import IMPLEMENTATIONS


def test_implementations_reach_same_accuracy_and_update_page(tmp_path):
    # hpelm is in the `benchmark` extra, and not in `test`.
    expected = [name for name in IMPLEMENTATIONS if find_spec("hpelm") or "hpelm" not in name]
    scale.main(["--quick", "--output", str(tmp_path)])
    runs = json.loads(get_results_path(tmp_path, "scale").read_text("utf-8"))["runs"]
    assert [run["implementation"] for run in runs] == expected
    accuracies = [run["accuracy"] for run in runs]
    assert min(accuracies) > max(0.4, max(accuracies) - 0.01)
    page = (tmp_path / "docs/scale.md").read_text("utf-8")
    assert all(f"| {name} " in page for name in expected)
