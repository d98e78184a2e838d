"""The speed benchmark and the sweep run, and their implementations compute the same model."""

import json
import os

import pytest

from benchmarks.common.harness import WorkerPool
from benchmarks.common.publish import get_results_path
from benchmarks.speed import __main__ as speed
from benchmarks.speed.implementations import DOUBLE, LITERAL
from benchmarks.speed.suites import SUITES
from benchmarks.speed.targets import SpeedTarget
from benchmarks.sweep import __main__ as sweep
from benchmarks.sweep.jobs import CASE_NAMES


def read_output(root, benchmark):
    results = json.loads(get_results_path(root, benchmark).read_text("utf-8"))
    return results, (root / "docs/performance.md").read_text("utf-8")


def test_speed_implementations_agree_and_update_page(tmp_path):
    suites = [name for name in SUITES if name not in ("avx2", "threads")]  # those spawn new pools
    speed.main(["--quick", "--only", *suites, "--workloads", "paper", "--output", str(tmp_path)])
    results, page = read_output(tmp_path, "speed")
    for name, record in results["peers"]["paper"].items():
        if name in ("PyTorch bf16", "PyTorch oneDNN"):  # bfloat16 has no accuracy guarantee
            continue
        is_double = name in (DOUBLE, LITERAL) or name.endswith("f64")
        assert record["error"] < (1e-8 if is_double else 1e-2), name
    assert results["setup"]["Libraries"] in page
    assert (tmp_path / "docs/images/speed.png").stat().st_size


def test_sweep_reports_every_case_sorted_by_ratio(tmp_path):
    sweep.main(["--quick", "--sizes", "medium", "--output", str(tmp_path)])
    results, page = read_output(tmp_path, "sweep")
    ratios = [record["ratio"] for record in results["cases"]]
    assert ratios == sorted(ratios) and len(ratios) == len(CASE_NAMES)
    assert all(f"| {name} " in page for name in CASE_NAMES)


def test_workers_do_not_inherit_cpu_overrides(monkeypatch):
    monkeypatch.setenv("OPENBLAS_L2_SIZE", "512")
    with WorkerPool() as pool:
        assert pool.submit("any", os.getenv, "OPENBLAS_L2_SIZE").result() is None
    assert os.environ["OPENBLAS_L2_SIZE"] == "512"


@pytest.mark.parametrize(
    ("ratios", "expected"), [((1.5, 3), True), ((1.5, 2), False), ((0.9, 9), False)]
)
def test_speed_target_requires_mean_and_minimum_ratio(ratios, expected):
    target = SpeedTarget("fit", "fit", "telm_owa", "baseline", min_mean_ratio=2)
    results = {"fit": {str(ratio): {"telm_owa": 1, "baseline": ratio} for ratio in ratios}}
    assert target.is_met(target.compute_ratios(results)) == expected
