"""The shape, scale and offset of a regressor's predictions."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from telm_owa import ELMRegressor, TELMOWARegressor
from tests.support.assertions import assert_close
from tests.support.estimators import fit_supported_domains
from tests.support.problems import make_regression_problem

parametrize_regressor_class = pytest.mark.parametrize(
    "estimator_class", [ELMRegressor, TELMOWARegressor]
)


@parametrize_regressor_class
@pytest.mark.parametrize("n_outputs", [1, 2])
@pytest.mark.parametrize(("scale", "offset"), [(1e6, 0), (1e-9, 0), (-3, 5), (1, 1e6)])
def test_predictions_follow_scale_and_offset_of_output(estimator_class, n_outputs, scale, offset):
    problem = make_regression_problem(n_outputs=n_outputs)
    scales, offsets = np.array([scale, 1])[:n_outputs], np.array([offset, 0])[:n_outputs]
    model = estimator_class(64, precision="double", random_state=0)
    expected = fit_supported_domains(model, problem).predict(problem.X_test)
    fit_supported_domains(model, problem.map_labels(lambda y: y * scales + offsets))
    transformed = model.predict(problem.X_test)
    assert_close((transformed - offsets) / scales, expected, 1e-6)


@parametrize_regressor_class
@pytest.mark.parametrize("shape", [(-1,), (-1, 1)])
def test_predictions_have_shape_of_y(estimator_class, shape):
    problem = make_regression_problem(n_outputs=1).map_labels(lambda y: y.reshape(shape))
    model = fit_supported_domains(estimator_class(16), problem)
    assert model.predict(problem.X_test).shape == problem.y_test.shape


@parametrize_regressor_class
@pytest.mark.parametrize("value", [0, 7.1])
def test_constant_output_is_predicted(estimator_class, value):
    problem = make_regression_problem().map_labels(lambda y: np.full_like(y, value))
    assert_allclose(
        fit_supported_domains(estimator_class(16), problem).predict(problem.X_test),
        value,
        atol=1e-9,
    )
