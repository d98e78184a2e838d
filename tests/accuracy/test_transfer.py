"""Adapted models compared with source-only and target-only models."""

import numpy as np
import pytest

from telm_owa import ELMClassifier, ELMRegressor, TELMOWAClassifier, TELMOWARegressor
from tests.support.estimators import make_classifier
from tests.support.problems import make_classification_problem, make_regression_problem


def test_adapted_regressor_beats_source_only_and_target_only():
    problem = make_regression_problem(400, 12, 300)
    source_only, target_only = (
        ELMRegressor(200, random_state=0).fit(*dataset).score(*problem.test)
        for dataset in (problem.source, problem.target)
    )
    adapted = problem.fit(TELMOWARegressor(200, random_state=0)).score(*problem.test)
    assert adapted > max(source_only, target_only, 0.9)


def test_source_with_permuted_labels_does_not_reduce_accuracy():
    problem = make_classification_problem(300, 30, 600)
    problem = problem._replace(y_source=np.random.default_rng(0).permutation(problem.y_source))
    target_only = ELMClassifier(200, random_state=0).fit(*problem.target).score(*problem.test)
    adapted = problem.fit(TELMOWAClassifier(200, random_state=0)).score(*problem.test)
    assert adapted > target_only - 0.03


def test_source_and_unlabeled_rows_each_improve_accuracy():
    def compute_accuracies(problem):
        source_model = TELMOWAClassifier(200, random_state=0).fit(*problem.source)
        target_only = ELMClassifier(200, random_state=0).fit(*problem.target)
        adapted = [
            source_model.adapt(*problem.target, X_unlabeled=X_unlabeled)
            for X_unlabeled in (None, problem.X_test)
        ]
        return [model.score(*problem.test) for model in (source_model, target_only, *adapted)]

    accuracies = [
        compute_accuracies(make_classification_problem(150, 12, 300, seed=seed))
        for seed in range(20)
    ]
    source_only, target_only, adapted, semi_supervised = np.mean(accuracies, axis=0)
    assert semi_supervised > adapted > max(source_only, target_only)


@pytest.mark.parametrize(
    "make_unlabeled",
    [
        lambda problem: problem.X_test[:0],
        lambda problem: problem.X_test[:1],
        lambda problem: problem.X_target,
        lambda problem: 0 * problem.X_test[:30],
    ],
)
def test_few_or_duplicate_unlabeled_rows_do_not_reduce_accuracy(make_unlabeled):
    def compute_accuracies(problem):
        source_model = TELMOWAClassifier(100, random_state=0).fit(*problem.source)
        adapted = [
            source_model.adapt(*problem.target, X_unlabeled=X_unlabeled)
            for X_unlabeled in (None, make_unlabeled(problem))
        ]
        return [model.score(*problem.test) for model in (source_model, *adapted)]

    accuracies = [
        compute_accuracies(make_classification_problem(150, 12, 300, seed=seed))
        for seed in range(20)
    ]
    source_only, supervised, semi_supervised = np.mean(accuracies, axis=0)
    assert semi_supervised > max(source_only, supervised - 0.02)


def test_adapt_matches_target_only_fit_on_200_000_rows():
    problem = make_classification_problem(300, 200_000).add_drift(1)
    source = TELMOWAClassifier(64, random_state=0).fit(*problem.source)
    target_only = ELMClassifier(64, random_state=0).fit(*problem.target)
    adapted = source.adapt(*problem.target)
    assert adapted.score(*problem.target) > target_only.score(*problem.target) - 0.005


def make_gaussian_classes(n_classes, n_features, mean_std, n_rows):
    rng, y = np.random.default_rng(0), np.arange(n_rows) % n_classes
    return rng.normal(rng.normal(0, mean_std, (n_classes, n_features))[y]), y


def test_adapt_keeps_source_with_weak_signal_and_many_classes():
    X, y = make_gaussian_classes(200, 100, 0.35, 11_400)
    source, target, test = (
        (X[rows], y[rows]) for rows in np.split(np.arange(len(y)), [10_000, 10_400])
    )
    model = TELMOWAClassifier(256, random_state=0).fit(*source).adapt(*target)
    assert model.score(*test) > ELMClassifier(256, random_state=0).fit(*target).score(*test) + 0.1


def test_noisy_labels_do_not_degrade_source_without_drift():
    X, y = make_gaussian_classes(50, 50, 0.4, 6150)
    source = TELMOWAClassifier(512, random_state=0).fit(X[:4000], y[:4000])
    model = source.adapt(X[4000:4150], y[4000:4150])
    assert model.score(X[4150:], y[4150:]) > source.score(X[4150:], y[4150:]) - 0.01


@pytest.mark.parametrize(
    "transform",
    [
        lambda X: np.column_stack([X, np.zeros(len(X)), np.full(len(X), 1e9)]),
        lambda X: X * (np.arange(len(X)) % 17 > 0)[:, None],
        lambda X: X[np.arange(len(X)) % 30],
        lambda X: 1e100 * X,
        lambda X: 1e-100 * X,
        lambda X: X + 1e9,
    ],
    ids=["constant columns", "zero rows", "duplicates", "huge", "tiny", "offset"],
)
def test_adapt_corrects_offset_with_degenerate_features(transform):
    problem = make_classification_problem().add_drift(2).map_features(transform)
    model = TELMOWAClassifier(200, random_state=0)
    assert model.fit(*problem.source).score(*problem.test) < 0.7
    assert problem.fit(model).score(*problem.test) > 0.8


def test_adapt_handles_negative_features_after_non_negative_source():
    problem = make_classification_problem(n_features=64)
    problem = problem._replace(X_source=problem.X_source.clip(0))
    assert problem.fit(TELMOWAClassifier(200, random_state=0)).score(*problem.test) > 0.9


@pytest.mark.parametrize(("n_target", "min_score"), [(1, 0.5), (3, 0.7)])
def test_adapt_works_with_one_label_in_total_or_per_class(n_target, min_score):
    model = make_classification_problem(n_target=n_target).fit(make_classifier(100))
    assert model.score(*make_classification_problem().test) > min_score
