"""Classes that only the source or only the target has."""

import pytest
from numpy.testing import assert_array_equal

from telm_owa import ELMClassifier
from tests.support.assertions import assert_close
from tests.support.estimators import compute_recall, make_classifier
from tests.support.problems import drop_class, make_classification_problem

PROBLEM = make_classification_problem()


def test_class_without_target_labels_is_still_predicted():
    model = make_classifier(100).fit(*PROBLEM.source).adapt(*drop_class(*PROBLEM.target, 1))
    assert compute_recall(model, PROBLEM, 1) > 0.5


@pytest.mark.parametrize("unlabeled", [None, PROBLEM.X_test], ids=["labeled", "with unlabeled"])
@pytest.mark.parametrize("new_label", [0, 1, 2])
def test_target_only_class_is_learned(new_label, unlabeled):
    source = make_classifier(100).fit(*drop_class(*PROBLEM.source, new_label))
    model = source.adapt(*PROBLEM.target, X_unlabeled=unlabeled)
    target_only = ELMClassifier(100, random_state=0).fit(*PROBLEM.target)
    assert model.classes_.tolist() == [0, 1, 2]
    assert all(
        compute_recall(model, PROBLEM, label) > compute_recall(target_only, PROBLEM, label) - 0.15
        for label in range(3)
    )
    readapted = model.adapt(*drop_class(*PROBLEM.target, new_label))
    assert len(source.classes_) == len(readapted.classes_) == 2


@pytest.mark.parametrize("source_label", [0, 1])
def test_single_class_source_adapts_to_two_classes(source_label):
    problem = make_classification_problem(n_classes=2)
    model = (
        make_classifier(100)
        .fit(*drop_class(*problem.source, 1 - source_label))
        .adapt(*problem.target)
    )
    assert model.score(*problem.test) > 0.8
    assert_array_equal(model.decision_function(problem.X_test) > 0, model.predict(problem.X_test))


def test_class_weight_applies_to_target_only_class():
    problem = PROBLEM.drop_source_class(2)
    by_class = problem.fit(make_classifier(64, class_weight={2: 50}))
    by_row = (
        make_classifier(64)
        .fit(*problem.source)
        .adapt(*problem.target, sample_weight=1 + 49 * (problem.y_target == 2))
    )
    assert_close(
        by_class.decision_function(PROBLEM.X_test), by_row.decision_function(PROBLEM.X_test)
    )
    assert 2 in by_class.predict(PROBLEM.X_test)
