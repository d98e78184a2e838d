"""Singular systems and extreme magnitudes give a valid model or an error, never NaN."""

import numpy as np
import pytest

from telm_owa import HiddenLayer, TELMOWAClassifier, TELMOWARegressor
from tests.support.assertions import assert_same_scores
from tests.support.estimators import WEAK_SOURCE_PARAMETERS
from tests.support.markers import parametrize_precision
from tests.support.problems import make_dataset

X, y, Y = make_dataset(9000)
FIT_METHODS = {
    "dual": lambda model, X, Y: model.set_params(form="dual").fit(X[:300], Y[:300]),
    "primal": lambda model, X, Y: model.set_params(form="primal").fit(X[:300], Y[:300]),
    "streamed": lambda model, X, Y: model.partial_fit(X, Y),
}
parametrize_fit_method = pytest.mark.parametrize("fit", FIT_METHODS.values(), ids=FIT_METHODS)


def make_regressor(hidden=64, alpha=0.1, **parameters):
    fixed = WEAK_SOURCE_PARAMETERS | {"source_alpha": alpha, "alpha": alpha}
    return TELMOWARegressor(hidden, random_state=0, **fixed, **parameters)


@parametrize_fit_method
@parametrize_precision
@pytest.mark.parametrize("alpha", [0.0, 1e-300, 1e-14])
def test_duplicate_rows_with_negligible_alpha_are_interpolated(fit, precision, alpha):
    rows, Y_train = np.tile(X[:10], (900, 1)), np.tile(Y[:10], (900, 1))
    model = fit(make_regressor(alpha=alpha, precision=precision), rows, Y_train)
    np.testing.assert_allclose(model.predict(X[:10]), Y[:10], atol=1e-3)
    assert np.abs(model.predict(X)).max() < 100
    adapted = model.adapt(rows[:40], Y_train[:40])
    np.testing.assert_allclose(adapted.predict(X[:10]), Y[:10], atol=1e-3)
    assert np.abs(adapted.predict(X)).max() < 100


@parametrize_fit_method
@pytest.mark.parametrize("alpha", [0.0, "auto"])
def test_identical_rows_predict_mean(fit, alpha):
    model = fit(make_regressor(alpha=alpha), np.full((9000, 6), 0.1), np.tile([1.0, 3.0], 4500))
    np.testing.assert_allclose(model.predict(np.full((1, 6), 0.1)), 2, atol=1e-3)


@parametrize_fit_method
@parametrize_precision
@pytest.mark.parametrize("scaling", ["auto", "standard", "center", "hellinger", "l2"])
@pytest.mark.parametrize("factor", [1e60, 1e-60])
def test_predictions_are_invariant_to_feature_scale(fit, precision, scaling, factor):
    layer = HiddenLayer(64, scaling=scaling)
    model = fit(make_regressor(layer, precision=precision), X * factor, Y)
    reference = fit(make_regressor(layer, precision="double"), X, Y)
    np.testing.assert_allclose(model.predict(X[:99] * factor), reference.predict(X[:99]), atol=5e-4)


@parametrize_fit_method
def test_predictions_are_invariant_to_large_feature_offset(fit):
    layer = HiddenLayer(64, scaling="standard")
    model, reference = fit(make_regressor(layer), X + 1e9, Y), fit(make_regressor(layer), X, Y)
    np.testing.assert_allclose(model.predict(X[:99] + 1e9), reference.predict(X[:99]), atol=5e-4)


@parametrize_fit_method
@pytest.mark.parametrize(("factor", "offset"), [(1e60, 0), (1e-60, 0), (1, 1e9)])
def test_predictions_follow_scale_and_offset_of_outputs(fit, factor, offset):
    Y_train = Y * factor + offset
    model = fit(make_regressor(), X, Y_train).adapt(X[:30] + 1, Y_train[:30])
    reference = fit(make_regressor(), X, Y).adapt(X[:30] + 1, Y[:30])
    actual = (model.predict(X[:99]) - offset) / factor
    np.testing.assert_allclose(actual, reference.predict(X[:99]), atol=5e-4)


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
def test_mixed_precision_handles_rows_beyond_float32_range(activation):
    layer = HiddenLayer(64, activation=activation, scaling="standard")
    model, reference = (
        make_regressor(layer, precision=precision).fit(X, Y) for precision in ("mixed", "double")
    )
    assert_same_scores(model, reference, X[:99] * 1e60)


@pytest.mark.parametrize("activation", ["sigmoid", "relu"])
@pytest.mark.parametrize("scaling", ["auto", None])
@pytest.mark.parametrize("factor", [1e-320, 1e-200, 1e60, 1e200, 3e307])
@pytest.mark.parametrize("is_training_data", [False, True])
def test_extreme_features_give_finite_scores_or_value_error(
    activation, scaling, factor, is_training_data
):
    model = TELMOWAClassifier(HiddenLayer(32, activation=activation, scaling=scaling))
    rows = X[:200] * factor
    try:
        model.fit(rows if is_training_data else X[:200], y[:200])
        results = model.decision_function(rows), model.adapt(rows[:30], y[:30]).predict_proba(rows)
    except ValueError as error:
        assert factor != 1e60, error
    else:
        assert np.isfinite(results).all()
