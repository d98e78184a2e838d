"""Adaptation under sensor drift, replicated standards, label noise and class imbalance."""

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_digits, load_iris, make_classification
from sklearn.metrics import roc_auc_score

from telm_owa import ELMClassifier, TELMOWAClassifier, TELMOWARegressor
from tests.support.problems import make_classification_problem, make_linear_problem


def compute_mean_score(n_target, perturb, n_seeds=4):
    """Return the mean test R² on linear problems, each modified by perturb(rng, problem)."""
    test_scores = []
    for seed in range(n_seeds):
        problem = perturb(np.random.default_rng(seed), make_linear_problem(n_target, seed))
        model = TELMOWARegressor(512, random_state=0).fit(*problem.source).adapt(*problem.target)
        test_scores.append(model.score(*problem.test))
    return np.mean(test_scores)


@pytest.mark.parametrize("replicate_count", [2, 10])
def test_adapt_handles_replicated_standards(replicate_count):
    def replicate_standards(rng, problem):
        rows = np.repeat(problem.X_target, replicate_count, axis=0)
        return problem._replace(
            X_target=rng.normal(rows, 0.02), y_target=np.repeat(problem.y_target, replicate_count)
        )

    assert compute_mean_score(5, replicate_standards) > 0.93


@pytest.mark.parametrize("offset_std", [3, 100])
def test_adapt_corrects_offset_of_every_feature(offset_std):
    def add_offset(rng, problem):
        return problem.add_drift(rng.normal(0, offset_std, 8))

    assert compute_mean_score(15, add_offset) > 0.96


@pytest.mark.parametrize("n_target", [10, 600])
@pytest.mark.parametrize("error", [5, -1e4, 1e12])
def test_adapt_is_robust_to_one_outlier_in_ten_or_fifty_labels(n_target, error):
    def add_outliers(rng, problem):
        problem.y_target[::50] += error
        return problem

    assert compute_mean_score(n_target, add_outliers) > 0.95


def test_adapt_is_robust_to_one_mislabeled_row_in_ten():
    def compute_accuracy(seed, shift):
        problem = make_classification_problem(300, 10, 300, seed=seed)
        problem.y_target[0] = (problem.y_target[0] + shift) % 3
        return problem.fit(TELMOWAClassifier(256, random_state=0)).score(*problem.test)

    clean, noisy = (
        np.mean([compute_accuracy(seed, shift) for seed in range(10)]) for shift in (0, 1)
    )
    assert noisy > clean - 0.06


def test_adapt_transfers_spectra_to_another_instrument():
    rng, wavelengths = np.random.default_rng(0), np.linspace(0, 1, 300)
    peaks = np.exp(-(((wavelengths - rng.random((6, 1))) / 0.05) ** 2))
    # The analyte, in the last column, has the smallest variance.
    concentrations = rng.normal(1, [0.3] * 5 + [0.02], (200, 6))
    spectra = concentrations @ peaks + rng.normal(0, 1e-3, (200, 300))
    target_spectra, y = 1.03 * spectra + 0.2 * wavelengths, concentrations[:, -1]
    source = TELMOWARegressor(random_state=0).fit(spectra[:60], y[:60])
    assert source.score(target_spectra[65:], y[65:]) < 0
    assert source.adapt(target_spectra[60:65], y[60:65]).score(target_spectra[65:], y[65:]) > 0.95


def test_adapt_fits_noiseless_target_closely():
    x = np.linspace(-3, 3, 400)[:, None]
    source = TELMOWARegressor(256, random_state=0).fit(x, np.sin(x[:, 0]))
    y = np.sin(x[:, 0]) + 0.3 * np.cos(3 * x[:, 0])
    assert source.adapt(x[::4], y[::4]).score(x, y) > 0.9999


def test_adapt_to_two_labels_is_not_overconfident():
    X, y = load_digits(return_X_y=True)
    source = TELMOWAClassifier(random_state=0).fit(X[:900], y[:900])
    X, y = X[900:] ** 0.6 + 5, y[900:]
    models = [source.adapt(X[row : row + 2], y[row : row + 2]) for row in range(0, 40, 2)]
    confidence_gaps = [
        model.predict_proba(X).max(axis=1).mean() - model.score(X, y) for model in models
    ]
    assert np.mean(confidence_gaps) < 0.2


@pytest.mark.parametrize("seed", range(4))
def test_rare_class_without_target_labels_keeps_its_recall(seed):
    X, y = make_classification(4000, weights=[0.95], random_state=seed)
    labeled_indices = 2000 + np.flatnonzero(y[2000:3000] == 0)[:30]
    source = TELMOWAClassifier(512, random_state=0).fit(X[:2000], y[:2000])
    model = source.adapt(X[labeled_indices], y[labeled_indices])
    assert model.score(X[3000:], y[3000:]) > 0.93
    X_rare = X[3000:][y[3000:] == 1]  # accuracy alone would pass with a recall of 0
    assert model.predict(X_rare).mean() >= source.predict(X_rare).mean() - 0.05
    assert roc_auc_score(y[3000:], model.decision_function(X[3000:])) > 0.8


def test_adapt_keeps_recall_of_rare_source_class():
    X, y = make_classification(6000, weights=[0.99], flip_y=0, class_sep=2.5, random_state=0)
    source = TELMOWAClassifier(random_state=0).fit(X[:4000], y[:4000])
    X_rare = X[4030:][y[4030:] == 1]
    recall = source.predict(X_rare).mean()
    assert source.adapt(X[4000:4030], y[4000:4030]).predict(X_rare).mean() > recall - 0.2 > 0.2


def test_adapt_fits_one_label_per_class_under_large_offset():
    X, y = load_iris(return_X_y=True)
    X_shifted, labeled_indices = X + 5 * X.std(axis=0) * [1, -1, 1, -1], [3, 53, 103]
    model = (
        TELMOWAClassifier(random_state=0)
        .fit(X, y)
        .adapt(X_shifted[labeled_indices], y[labeled_indices])
    )
    assert model.predict(X_shifted[labeled_indices]).tolist() == [0, 1, 2]
    assert model.score(X_shifted, y) > 0.6


def test_few_noisy_labels_keep_mean_score_of_source():
    X, y = load_diabetes(return_X_y=True)
    source = TELMOWARegressor(512, random_state=0).fit(X[:250], y[:250])
    permutations = [250 + np.random.default_rng(seed).permutation(192) for seed in range(60)]
    test_scores = [
        source.adapt(X[order[:9]], y[order[:9]]).score(X[order[9:]], y[order[9:]])
        for order in permutations
    ]
    assert np.mean(test_scores) > 0.35


def test_adapt_corrects_offset_across_decision_boundary():
    def compute_accuracies(seed):
        X = np.random.default_rng(seed).normal(size=(500, 3))
        y, X_shifted = X[:, 0] > 0, X + 1.6
        source, labeled = TELMOWAClassifier(random_state=0).fit(X[:200], y[:200]), slice(200, 220)
        models = (
            source.adapt(X_shifted[labeled], y[labeled]),
            ELMClassifier(random_state=0).fit(X_shifted[labeled], y[labeled]),
        )
        return [model.score(X_shifted[220:], y[220:]) for model in models]

    adapted, target_only = np.mean([compute_accuracies(seed) for seed in range(8)], axis=0)
    assert adapted > max(target_only, 0.9)
