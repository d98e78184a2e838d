"""`stack_domains`, and the `sample_domain` that it returns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from telm_owa import HiddenLayer, TELMOWAClassifier, stack_domains
from tests.support.estimators import make_classifier
from tests.support.markers import parametrize_frame_factory
from tests.support.problems import make_classification_problem

PROBLEM = make_classification_problem(60, 18, 30)


def test_stack_domains_concatenates_source_target_and_unlabeled_rows():
    X, y, sample_domain = stack_domains(([[1], [2]], [5, 6]), ([[3]], [7]), unlabeled=[[4]])
    assert_array_equal(X, [[1], [2], [3], [4]])
    assert_array_equal(y, [5, 6, 7, np.nan])
    assert_array_equal(sample_domain < 0, [False, False, True, True])


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (PROBLEM.X_source, PROBLEM.target, "source must be a pair"),
        (PROBLEM.source, (PROBLEM.X_target[:, :2], PROBLEM.y_target), "same number of features"),
        (PROBLEM.source, (PROBLEM.X_target, PROBLEM.y_target[1:]), "inconsistent"),
        (PROBLEM.source, (PROBLEM.X_target, PROBLEM.X_target), "different outputs"),
        (PROBLEM.source, (np.ma.masked_less(PROBLEM.X_target, 0), PROBLEM.y_target), "masked"),
        (
            (pd.DataFrame(PROBLEM.X_source), PROBLEM.y_source),
            (pd.DataFrame(PROBLEM.X_target).iloc[:, ::-1], PROBLEM.y_target),
            "same columns",
        ),
    ],
)
def test_stack_domains_raises_value_error_for_mismatched_domains(source, target, message):
    with pytest.raises(ValueError, match=message):
        stack_domains(source, target)


def test_fit_accepts_several_domain_ids_in_any_row_order():
    X, y, sample_domain = PROBLEM.stack()
    model = TELMOWAClassifier(HiddenLayer(30, scaling="center"), precision="double", random_state=0)
    expected = model.fit(X, y, sample_domain=sample_domain).decision_function(PROBLEM.X_test)
    order = np.random.default_rng(0).permutation(len(y))
    domain_ids = np.where(sample_domain < 0, -1 - order % 2, order % 3)
    model.fit(X[order], y[order], sample_domain=domain_ids[order])
    assert_allclose(model.decision_function(PROBLEM.X_test), expected, atol=1e-8)


@parametrize_frame_factory
def test_stack_domains_keeps_frame_type_and_checks_column_names(make_frame):
    problem = make_classification_problem()
    X_source, X_target = (
        make_frame(dict(zip("abcdefgh", X.T, strict=True)))
        for X in (problem.X_source, problem.X_target)
    )
    X, y, sample_domain = stack_domains((X_source, problem.y_source), (X_target, problem.y_target))
    assert type(X) is type(X_source)
    model = make_classifier(64).fit(X, y, sample_domain=sample_domain)
    assert_array_equal(
        model.predict(X_target), problem.fit(make_classifier(64)).predict(problem.X_target)
    )
    X_renamed = make_frame(dict(zip("hgfedcba", problem.X_target.T, strict=True)))
    with pytest.raises(ValueError, match="same columns"):
        stack_domains((X_source, problem.y_source), (X_renamed, problem.y_target))
