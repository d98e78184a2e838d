"""`predict_proba`."""

import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import is_classifier

from telm_owa import TELMOWAClassifier
from tests.support.estimators import ESTIMATOR_CLASSES, FIXED_PARAMETERS, fit_supported_domains
from tests.support.problems import make_classification_problem


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize(
    "estimator_class",
    [estimator_class for estimator_class in ESTIMATOR_CLASSES if is_classifier(estimator_class())],
)
def test_probabilities_are_normalized_and_agree_with_predict(estimator_class, n_classes):
    problem = make_classification_problem(n_classes=n_classes)
    model = fit_supported_domains(estimator_class(64, random_state=0), problem)
    probabilities = model.predict_proba(problem.X_test)
    assert probabilities.min() >= 0
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(probabilities.argmax(axis=1), model.predict(problem.X_test))


@pytest.mark.parametrize(
    "parameters", [{}, dict.fromkeys(FIXED_PARAMETERS, 3.0)], ids=["auto", "fixed"]
)
@pytest.mark.parametrize("n_classes", [2, 6])
def test_mean_confidence_is_close_to_accuracy(n_classes, parameters):
    problem = make_classification_problem(400, 120, 1500, n_classes=n_classes, noise=1.6)
    model = problem.fit(TELMOWAClassifier(200, random_state=0, **parameters))
    confidence = model.predict_proba(problem.X_test).max(axis=1).mean()
    assert abs(confidence - model.score(*problem.test)) < 0.12
