import json
import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import laplacian
from sklearn.neighbors import kneighbors_graph

from benchmarks.common.datasets import Domain, make_stratified_split
from benchmarks.reproduction import __main__ as cli
from benchmarks.reproduction import baselines, claims, experiments, pooled, subspaces
from benchmarks.reproduction.methods import METHODS, TUNED
from benchmarks.reproduction.page import render_page
from benchmarks.reproduction.protocol import make_paper_protocol, make_quick_protocol
from benchmarks.reproduction.results import Results
from benchmarks.reproduction.summary import Summary


@pytest.fixture
def split():
    protocol = make_quick_protocol()
    return make_stratified_split(protocol.load(protocol.timing_task), 0)


@pytest.fixture
def skip_page_writing(monkeypatch):
    monkeypatch.setattr(cli, "write_page", lambda *_: None)


def run_quick(output, *options):
    cli.main(["--quick", "--output", str(output), *options])
    return json.loads((output / cli.RESULTS_FILE).read_text(encoding="utf-8"))


def test_quick_run_generates_every_section(tmp_path):
    records = run_quick(tmp_path)
    page = (tmp_path / cli.PAGE_FILE).read_text(encoding="utf-8")
    assert claims.NOT_RUN not in page.lower()
    charts = re.findall(r"!\[.*]\((.*)\)", page)
    assert len(charts) == 2
    assert all((tmp_path / "docs" / chart).is_file() for chart in charts)
    means = [
        np.mean(record["accuracy"]) for key, record in records.items() if key.startswith("accuracy")
    ]
    assert len(means) == len(METHODS)
    assert min(means) > 30


def test_interrupted_run_resumes(tmp_path, monkeypatch, skip_page_writing):
    options = ("--only", "accuracy", "1NN", "SVM")
    uninterrupted = run_quick(tmp_path / "uninterrupted", *options)
    measure_accuracy, started_jobs = experiments._measure_accuracy, []

    def interrupt_third_call(*args):
        started_jobs.append(args)
        if len(started_jobs) == 3:
            raise KeyboardInterrupt
        return measure_accuracy(*args)

    monkeypatch.setattr(experiments, "_measure_accuracy", interrupt_third_call)
    with pytest.raises(SystemExit, match="Interrupted"):
        run_quick(tmp_path, *options)
    assert run_quick(tmp_path, *options) == uninterrupted
    assert len(started_jobs) == 3 + 2
    assert run_quick(tmp_path, "--redo", *options, TUNED) == uninterrupted
    assert len(started_jobs) == 3 + 2 + 2


@pytest.mark.parametrize(
    ("content", "message"), [("{", "is corrupt"), ('{"protocol": "paper"}', "has protocol 'paper'")]
)
def test_incompatible_results_file_is_not_overwritten(tmp_path, content, message):
    path = tmp_path / cli.RESULTS_FILE
    path.parent.mkdir(parents=True)
    path.write_text(content)
    with pytest.raises(SystemExit, match=rf"reproduction\.json {message}"):
        run_quick(tmp_path)
    assert path.read_text() == content


def test_missing_data_exits_with_file_name(tmp_path):
    with pytest.raises(SystemExit, match=r"USPS_vs_MNIST\.mat is missing"):
        cli.main(["--data", str(tmp_path), "--output", str(tmp_path)])


def test_committed_page_matches_committed_results():
    protocol = make_paper_protocol(None)
    summary = Summary(protocol, Results(cli.REPOSITORY / cli.RESULTS_FILE, protocol.name))
    assert render_page(summary) == (cli.REPOSITORY / cli.PAGE_FILE).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "method",
    [method for method in METHODS if method.configuration != TUNED],
    ids=lambda method: method.name,
)
def test_untuned_method_ignores_test_labels(method, split):
    X, y = split.task.target
    masked_task = replace(split.task, target=Domain(X, np.where(split.is_labeled, y, 0)))
    np.testing.assert_array_equal(
        method.predict(replace(split, task=masked_task)), method.predict(split)
    )


@pytest.mark.parametrize(
    "method",
    [method for method in METHODS if method.predict_in_search],
    ids=lambda method: method.name,
)
def test_cached_search_prediction_matches_full_fit(method, split):
    for index in (1, -1):
        params = {name: values[index] for name, values in method.grid.items()}
        matches = method.predict_in_search(split, **params) == method.predict(split, **params)
        assert matches.mean() > 0.98


def test_mmd_factor_gives_class_mean_differences(split):
    task, X = split.task, pooled.normalize_rows(split.task)
    E = pooled.compute_mmd_factor(task, np.concatenate([task.source.y, task.target.y]))
    assert np.linalg.norm(E @ E.T) == pytest.approx(1)
    source, target = np.split(X, [len(task.source.y)])
    mean_difference = source[task.source.y == 3].mean(axis=0) - target[task.target.y == 3].mean(
        axis=0
    )
    assert np.corrcoef(E[:, 1 + 3] @ X, mean_difference)[0, 1] == pytest.approx(1)


def test_tca_reduces_mmd(split):
    def compute_mmd(features):
        return np.linalg.norm(pooled.compute_mmd_factor(split.task).T @ features)

    assert (
        compute_mmd(subspaces.compute_tca_features(split, dimension=10, alpha=0.01))
        < compute_mmd(subspaces.get_normalized_features(split)) / 3
    )


@pytest.mark.parametrize("convert", [np.asarray, csr_array])
def test_arrls_equals_its_kernel_form(split, convert):
    X, is_training = pooled.normalize_rows(split.task), pooled.get_training_mask(split)
    labels = pooled.merge_pseudo_labels(
        split, baselines.predict_linear_svm(subspaces.get_normalized_features, split)
    )
    E, K = pooled.compute_mmd_factor(split.task, labels), X @ X.T
    graph = kneighbors_graph(X, baselines.ARRLS_NEIGHBOR_COUNT).toarray() * K
    penalties = np.diag(is_training) + 10 * E @ E.T + laplacian(np.maximum(graph, graph.T), True)
    Y = np.eye(10)[labels] * is_training[:, None]
    scores = K @ np.linalg.solve(penalties @ K + 0.1 * np.eye(len(K)), Y)

    source, target = (Domain(convert(X), y) for X, y in (split.task.source, split.task.target))
    split = replace(split, task=replace(split.task, source=source, target=target))
    assert np.mean(baselines.predict_arrls(split) == scores[~is_training].argmax(axis=1)) > 0.98


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        ([("high", "low")], "**Holds**: high +10.0 vs. low"),
        ([("low", "high")], "**Does not hold**: low -10.0 vs. high"),
        ([("noisy", "low")], "**Inconclusive**: noisy +0.5 vs. low"),
        ([("high", "low"), ("low", "high")], "**Holds in part** (1 of 2): low -10.0 vs. high"),
        ([("high", "absent")], claims.NOT_RUN),
    ],
)
def test_accuracy_claim_uses_only_shared_splits(pairs, expected):
    scores = {"high": [60, 61, 0], "low": [50, 51], "noisy": [55, 47]}
    accuracies = {name: np.array([values]) for name, values in scores.items()}
    assert claims.evaluate_accuracy_claim(pairs, accuracies) == expected


def test_headline_time_and_curve_claim_outcomes():
    assert "Holds" in claims.evaluate_headline_claim({"TELM-OWA": np.array([[71.0]])})
    assert "Does not hold" in claims.evaluate_headline_claim({"TELM-OWA": np.array([[70.0]])})
    assert "Does not hold" in claims.evaluate_time_claim([("a", "b")], {"a": 1, "b": 2})
    curves = {"peak": ([], np.array([1, 5, 2])), "increasing": ([], np.array([1, 2, 5]))}
    outcomes = [
        claims.evaluate_curve_claim(shape, curves) for _, shape in claims.CURVE_CLAIMS.values()
    ]
    assert [outcome.split()[-1] for outcome in outcomes] == ["peak"] * 2 + ["increasing"] * 3
