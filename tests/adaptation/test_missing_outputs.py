"""Labeled target rows that lack some of a regressor's outputs."""

import numpy as np
from numpy.testing import assert_array_equal

from telm_owa import TELMOWARegressor
from tests.support.assertions import assert_close
from tests.support.estimators import FIXED_PARAMETERS
from tests.support.problems import make_regression_problem

PROBLEM = make_regression_problem(300, 40, 300)


def mask_outputs(problem):
    """Give each target row only one of the two outputs."""
    y = problem.y_target.copy()
    y[::2, 0] = y[1::2, 1] = np.nan
    return problem._replace(y_target=y)


def test_complete_rows_correct_an_offset_for_every_output():
    problem = PROBLEM.add_drift(5)
    source = TELMOWARegressor(128, random_state=0).fit(*problem.source)
    y = problem.y_target.copy()
    y[::4, 0] = np.nan
    is_complete = np.arange(len(y)) % 4 > 0
    adapted = source.adapt(problem.X_target, y)
    complete = source.adapt(problem.X_target[is_complete], y[is_complete])
    assert_array_equal(adapted.hidden_.center_, complete.hidden_.center_)
    assert not np.allclose(adapted.hidden_.center_, source.hidden_.center_)
    assert adapted.score(*problem.test) > complete.score(*problem.test) - 0.01


def test_accuracy_and_coverage_match_complete_rows_with_as_many_labels():
    source = TELMOWARegressor(128, random_state=0).fit(*PROBLEM.source)
    adapted = source.adapt(*mask_outputs(PROBLEM).target)
    complete = source.adapt(PROBLEM.X_target[::2], PROBLEM.y_target[::2])
    assert adapted.score(*PROBLEM.test) > complete.score(*PROBLEM.test) - 0.03
    predictions, std = adapted.predict(PROBLEM.X_test, return_std=True)
    assert 0.8 < np.mean(abs(predictions - PROBLEM.y_test) < 1.645 * std) < 0.99


def test_fit_on_stacked_rows_equals_adapt():
    problem, weights = mask_outputs(PROBLEM), np.arange(40) % 3
    fitted = problem.fit(
        TELMOWARegressor(64, random_state=0), sample_weight=np.r_[np.ones(300), weights]
    )
    adapted = fitted.adapt(*problem.target, sample_weight=weights)
    assert_array_equal(fitted.predict(problem.X_test), adapted.predict(problem.X_test))


def test_fixed_parameters_fit_each_output_to_its_own_rows():
    source = TELMOWARegressor(64, precision="double", random_state=0, **FIXED_PARAMETERS)
    source.fit(*PROBLEM.source)
    actual = source.adapt(*mask_outputs(PROBLEM).target).predict(PROBLEM.X_test)
    for output, rows in enumerate([np.s_[1::2], np.s_[::2]]):
        expected = source.adapt(PROBLEM.X_target[rows], PROBLEM.y_target[rows])
        assert_close(actual[:, output], expected.predict(PROBLEM.X_test)[:, output])
