"""Stacked domains in scikit-learn's cross-validation and grid search."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from telm_owa import DAELMSClassifier, HiddenLayer, TargetKFold, TELMOWAClassifier, TELMOWARegressor
from tests.support.estimators import make_classifier
from tests.support.problems import make_classification_problem, make_problem_for

parametrize_estimator_class = pytest.mark.parametrize(
    "estimator_class", [TELMOWAClassifier, TELMOWARegressor, DAELMSClassifier]
)


@pytest.fixture(params=[False, True], ids=["routing off", "routing on"])
def is_routing_enabled(request):
    with sklearn.config_context(enable_metadata_routing=request.param):
        yield request.param


def compute_fold_scores(model, X, y, sample_domain):
    return [
        model.fit(X[train], y[train], sample_domain=sample_domain[train]).score(X[test], y[test])
        for train, test in TargetKFold(3).split(X, y, sample_domain)
    ]


@pytest.mark.parametrize("labels", [[False, True], ["a", "b"], [2**60, 2**60 + 1]])
def test_labels_stacked_as_objects_can_be_scored(labels):
    def compute_cv_scores(problem):
        return compute_fold_scores(
            TELMOWAClassifier(30, random_state=0), *problem.stack(problem.X_test)
        )

    problem = make_classification_problem(60, n_classes=2)
    assert compute_cv_scores(problem.map_labels(np.array(labels).take)) == compute_cv_scores(
        problem
    )


@parametrize_estimator_class
@pytest.mark.parametrize("has_unlabeled", [False, True])
def test_cross_val_score_matches_manual_folds(estimator_class, has_unlabeled, is_routing_enabled):
    model = estimator_class(30, random_state=0)
    problem = make_problem_for(model, 60)
    X, y, sample_domain = problem.stack(problem.X_test if has_unlabeled else None)
    actual = cross_val_score(
        model,
        X,
        y,
        cv=TargetKFold(3),
        groups=None if is_routing_enabled else sample_domain,
        params={"sample_domain": sample_domain},
        error_score="raise",
    )
    assert_allclose(actual, compute_fold_scores(model, X, y, sample_domain))


@parametrize_estimator_class
@pytest.mark.parametrize("has_unlabeled", [False, True])
def test_grid_search_over_pipeline_matches_manual_fit(
    estimator_class, has_unlabeled, is_routing_enabled
):
    model = estimator_class(HiddenLayer(30), random_state=0)
    problem = make_problem_for(model, 60)
    X, y, sample_domain = problem.stack(problem.X_test if has_unlabeled else None)
    search = GridSearchCV(
        Pipeline([("scale", StandardScaler()), ("elm", model)]),
        {"elm__hidden__n_hidden": [1, 40]},
        cv=TargetKFold(3),
        error_score="raise",
    )
    unrouted_parameters = {"groups": sample_domain, "elm__sample_domain": sample_domain}
    search.fit(
        X, y, **({"sample_domain": sample_domain} if is_routing_enabled else unrouted_parameters)
    )
    scaler = StandardScaler().fit(X)
    model.set_params(hidden__n_hidden=40).fit(scaler.transform(X), y, sample_domain=sample_domain)
    assert_allclose(search.predict(problem.X_test), model.predict(scaler.transform(problem.X_test)))


@pytest.mark.parametrize("labels", [[False, True], [2**60, 2**60 + 1]])
def test_named_scorer_accepts_labels_stacked_with_unlabeled_rows(labels):
    def compute_cv_scores(problem):
        X, y, sample_domain = problem.stack(problem.X_test)
        options = {
            "groups": sample_domain,
            "params": {"sample_domain": sample_domain},
            "error_score": "raise",
        }
        return cross_val_score(
            make_classifier(64), X, y, cv=TargetKFold(), scoring="accuracy", **options
        )

    problem = make_classification_problem(60, n_classes=2)
    assert_array_equal(
        compute_cv_scores(problem.map_labels(np.array(labels).take)), compute_cv_scores(problem)
    )
