"""An invalid constructor parameter raises an error that names it."""

import numpy as np
import pytest

from telm_owa import TELMOWAClassifier
from tests.support.estimators import ESTIMATOR_CLASSES
from tests.support.problems import make_classification_problem

PROBLEM = make_classification_problem(30, 6, 9)


@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("hidden", value) for value in (0, 2.5, True, "many", None)],
        *[("alpha", value) for value in (-1, np.nan, np.inf, "best", None, [1], 10**400)],
        *[("n_threads", value) for value in (0, -1, 1.5)],
        ("fit_intercept", "yes"),
        ("form", "both"),
        ("precision", "single"),
        ("random_state", -1),
        ("verbose", "loud"),
    ],
    ids=lambda value: str(value)[:14],
)
def test_fit_raises_value_error_for_invalid_shared_parameter(estimator_class, name, value):
    with pytest.raises(ValueError, match=name):
        estimator_class(8).set_params(**{name: value}).fit(*PROBLEM.source)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[(name, -1) for name in ("source_alpha", "source_weight", "alignment_weight")],
        ("alignment", "exact"),
        *[
            ("class_weight", value)
            for value in ("even", [1, 2], {0: -1}, {7: 1}, {0: "a"}, {0: [1, 2]})
        ],
    ],
)
def test_fit_raises_value_error_for_invalid_classifier_parameter(name, value):
    with pytest.raises(ValueError, match=name):
        TELMOWAClassifier(8, **{name: value}).fit(*PROBLEM.source)
