"""Labels that are few, repeated, corrupt or in other units must not harm the model."""

import numpy as np
import pytest

from telm_owa import TELMOWAClassifier, TELMOWARegressor
from tests.support.estimators import compute_recall, make_classifier
from tests.support.problems import make_classification_problem, make_linear_problem

LINEAR = make_linear_problem(30)
CLASSES = make_classification_problem(400, 60, 600, n_classes=4)


@pytest.fixture(scope="module")
def regressor():
    return TELMOWARegressor(128, random_state=0).fit(*LINEAR.source)


@pytest.fixture(scope="module")
def classifier():
    return TELMOWAClassifier(128, random_state=0).fit(*CLASSES.source)


def test_labels_of_unchanged_domain_keep_regression_score(regressor):
    adapted = regressor.adapt(LINEAR.X_target[:4], LINEAR.y_target[:4])
    assert adapted.score(*LINEAR.test) > regressor.score(*LINEAR.test) - 0.005


@pytest.mark.parametrize("label", range(4))
def test_labels_of_one_class_keep_accuracy(classifier, label):
    X, y = CLASSES.X_target[label::4], CLASSES.y_target[label::4]
    assert classifier.adapt(X, y).score(*CLASSES.test) > classifier.score(*CLASSES.test) - 0.05


def test_replicates_of_one_row_keep_the_slope(regressor):
    X = LINEAR.X_target[0] + np.random.default_rng(0).normal(0, 0.01, (25, 8))
    adapted = regressor.adapt(X, np.full(25, LINEAR.y_target[0] + 1))
    assert adapted.score(LINEAR.X_test, LINEAR.y_test + 1) > 0.8


def test_replicates_give_wider_interval_than_distinct_rows(regressor):
    X = LINEAR.X_target
    stds = [
        regressor.adapt(rows, regressor.predict(rows)).predict(X, return_std=True)[1]
        for rows in (X, X[[0] * len(X)])
    ]
    assert np.median(stds[1]) > 1.5 * np.median(stds[0])


@pytest.mark.parametrize(("gain", "offset"), [(1, -1e6), (1e-4, 0), (60, 500)])
def test_other_unit_of_y_is_learned_with_its_std(regressor, gain, offset):
    adapted = regressor.adapt(LINEAR.X_target, gain * LINEAR.y_target + offset)
    assert adapted.score(LINEAR.X_test, gain * LINEAR.y_test + offset) > 0.95
    assert 0.07 < np.median(adapted.predict(LINEAR.X_test, return_std=True)[1]) / gain < 0.2


@pytest.mark.parametrize("gain", [1e-3, 1e3])
def test_other_unit_of_features_is_learned_from_labels(regressor, classifier, gain):
    for source, problem in ((regressor, LINEAR), (classifier, CLASSES)):
        drifted = problem.add_drift(gain=gain)
        expected = source.adapt(*problem.target).score(*problem.test)
        assert source.adapt(*drifted.target).score(*drifted.test) > expected - 0.1


def test_new_class_is_learned_without_labels_of_other_classes():
    source = make_classifier(128).fit(*CLASSES.drop_source_class(3).source)
    adapted = source.adapt(CLASSES.X_target[3::4], CLASSES.y_target[3::4])
    assert compute_recall(adapted, CLASSES, 3) > 0.8
    assert adapted.score(*CLASSES.test) > source.score(*CLASSES.test)


# More than 4,096 labels are tested in several sets of blocks.
@pytest.mark.parametrize("label_count", [250, 4200])
@pytest.mark.parametrize("is_local", [True, False], ids=["one region", "scattered"])
def test_equal_residuals_are_outliers_only_if_scattered(label_count, is_local):
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (500 + label_count, 2))
    y = X[:, 0] + rng.normal(0, 0.05, len(X))
    source = TELMOWARegressor(128, random_state=0).fit(X[:500], y[:500])
    X, y = X[500:], y[500:]
    is_changed = (X.min(axis=1) > 0.65) if is_local else (rng.random(label_count) < 0.04)
    adapted = source.adapt(X, y + 5 * is_changed)
    learned_change = np.mean((adapted.predict(X) - y)[is_changed])
    assert learned_change > 1.5 if is_local else abs(learned_change) < 0.05
