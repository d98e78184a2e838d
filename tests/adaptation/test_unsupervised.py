"""`adapt` on a target that has no labels."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.frozen import FrozenEstimator

from telm_owa import HiddenLayer, TELMOWAClassifier, TELMOWARegressor, stack_domains
from tests.support.assertions import assert_close
from tests.support.estimators import compute_scores
from tests.support.markers import parametrize_container
from tests.support.problems import (
    make_classification_problem,
    make_linear_problem,
    make_regression_problem,
    split_source,
)

X_SOURCE, Y_SOURCE, X, Y = split_source(make_classification_problem(1200))
X_DRIFTED = X * np.linspace(0.5, 2, 8) + 2


@pytest.fixture(scope="module")
def source():
    return TELMOWAClassifier(256, random_state=0).fit(X_SOURCE, Y_SOURCE)


def test_adapt_corrects_drift_for_classifier(source):
    assert source.score(X_DRIFTED, Y) < 0.8
    assert source.adapt(X_DRIFTED).score(X_DRIFTED, Y) > source.score(X, Y) - 0.02


def test_adapt_corrects_drift_for_regressor():
    problem = make_linear_problem(1)
    source = TELMOWARegressor(256, random_state=0).fit(*problem.source)
    X_drifted = problem.X_test + np.arange(8)
    assert source.score(X_drifted, problem.y_test) < 0.5
    assert source.adapt(X_drifted).score(X_drifted, problem.y_test) > 0.97


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    "sampling_rates", [(1, 1, 1), (1, 0.3, 0.05), (0, 1, 1), (1, 0, 0)], ids=str
)
def test_class_distribution_shift_is_not_treated_as_drift(sampling_rates, seed):
    X_source, y_source, rows, y = split_source(
        make_classification_problem(1200, noise=1.2, seed=seed)
    )
    is_sampled = np.random.default_rng(seed).random(len(y)) < np.take(sampling_rates, y)
    source = TELMOWAClassifier(256, random_state=0).fit(X_source, y_source)
    rows = rows[is_sampled]
    y = y[is_sampled]
    assert source.adapt(rows).score(rows, y) >= source.score(rows, y) - 0.01


@pytest.mark.parametrize("min_output", [-np.inf, 0, 1])
def test_restricted_output_range_is_not_treated_as_drift(min_output):
    problem = make_linear_problem(1)
    source = TELMOWARegressor(256, random_state=0).fit(*problem.source)
    rows = problem.X_test[problem.y_test > min_output]
    assert_close(source.adapt(rows).predict(rows), source.predict(rows), 1e-4)


def make_two_class_rows(rng, row_count, positive_fraction):
    y = rng.random(row_count) < positive_fraction
    return rng.normal(size=(row_count, 6)) + 3 * np.outer(y, [1, 1, 0, 0, 0, 0]), y


@pytest.mark.parametrize("positive_fraction", [0.05, 0.95])
def test_harmless_drift_with_new_class_distribution_keeps_accuracy(positive_fraction):
    rng = np.random.default_rng(0)
    source = TELMOWAClassifier(256, random_state=0).fit(*make_two_class_rows(rng, 600, 0.5))
    rows, y = make_two_class_rows(rng, 600, positive_fraction)
    rows[:, 4:] += 1  # these columns do not depend on the class
    adapted = source.adapt(rows)
    assert not np.array_equal(adapted.hidden_.center_, source.hidden_.center_)
    assert adapted.score(rows, y) >= source.score(rows, y) - 0.01


@pytest.mark.parametrize("noise", [0.3, 1.5])
def test_confidence_is_close_to_accuracy(noise):
    X_source, y_source, rows, y = split_source(make_classification_problem(1200, noise=noise))
    model = TELMOWAClassifier(256, random_state=0).fit(X_source, y_source).adapt(rows + 4)
    confidence = model.predict_proba(rows + 4).max(axis=1).mean()
    assert confidence == pytest.approx(model.score(rows + 4, y), abs=0.08)


@pytest.fixture(scope="module", params=["classifier", "regressor"])
def source_and_test_rows(request, source):
    if request.param == "classifier":
        return source, X, Y
    problem = make_linear_problem(1)
    return TELMOWARegressor(256, random_state=0).fit(*problem.source), *problem.test


@parametrize_container
@pytest.mark.parametrize(
    "gains", [1e3, 1e-3, np.r_[1e3, np.ones(7)]], ids=["all larger", "all smaller", "one larger"]
)
def test_change_of_unit_is_corrected(source_and_test_rows, gains, container):
    model, rows, y = source_and_test_rows
    rescaled = container(rows * gains)
    assert model.adapt(rescaled).score(rescaled, y) > model.score(rows, y) - 0.03


@parametrize_container
@pytest.mark.parametrize("offset", [0, 3])
def test_one_corrupt_value_does_not_change_accuracy(source_and_test_rows, offset, container):
    model, rows, y = source_and_test_rows
    corrupted = rows + offset
    corrupted[5, 1] = -1e6
    expected, actual = (
        model.adapt(container(unlabeled)).score(rows + offset, y)
        for unlabeled in (rows + offset, corrupted)
    )
    assert actual == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(("active_count", "noise"), [(200, 0), (200, 0.01), (0, 0.01)])
def test_idle_rows_are_not_treated_as_drift(source_and_test_rows, active_count, noise):
    model, rows, y = source_and_test_rows
    idle = np.random.default_rng(0).normal(-2, noise, (300, 8))
    adapted = model.adapt(np.vstack([rows[:active_count], idle]))
    assert adapted.score(rows, y) > model.score(rows, y) - 0.01


def test_interval_covers_both_a_sensor_offset_and_a_shift_of_y():
    problem = make_linear_problem(1)
    source = TELMOWARegressor(256, random_state=0).fit(*problem.source)
    coefficients = np.linalg.lstsq(*problem.source)[0]
    shifted = problem.X_test + 2.5 * coefficients + 1
    predicted, std = source.adapt(shifted).predict(shifted, return_std=True)
    for y in (problem.y_test, shifted @ coefficients):
        assert np.mean(np.abs(predicted - y) < 1.645 * std) > 0.85


def test_too_few_rows_return_copy_of_source(source):
    for model in (source, source.adapt(X_DRIFTED[:30], Y[:30] + 1)):
        adapted = model.adapt(X_DRIFTED[:15])
        assert adapted is not model
        assert_array_equal(adapted.predict_proba(X), source.predict_proba(X))


def test_every_form_of_unlabeled_input_gives_same_model(source):
    expected, y_missing = source.adapt(X_DRIFTED).decision_function(X), np.full(len(X), None)
    X_stacked, y_stacked, sample_domain = stack_domains(
        (X_SOURCE, Y_SOURCE), (X_DRIFTED, np.full(len(X), -1))
    )
    for model in (
        source.adapt(X_DRIFTED, y_missing),
        source.adapt(X_DRIFTED[:9], X_unlabeled=X_DRIFTED[9:]),
        source.adapt(sparse.csr_array(X_DRIFTED)),
        TELMOWAClassifier(256, random_state=0).fit(
            X_stacked, y_stacked, sample_domain=sample_domain
        ),
    ):
        assert_close(model.decision_function(X), expected, 1e-4)


@pytest.mark.parametrize("sentinel", [None, np.nan])
@pytest.mark.parametrize(
    ("estimator_class", "problem"),
    [
        (TELMOWAClassifier, make_classification_problem()),
        (TELMOWARegressor, make_regression_problem()),
    ],
)
def test_rows_with_sentinels_are_equivalent_to_x_unlabeled(estimator_class, problem, sentinel):
    source = estimator_class(64, random_state=0).fit(*problem.source)
    y = np.concatenate([problem.y_target, np.full(problem.y_test.shape, sentinel)])
    adapted = source.adapt(np.vstack([problem.X_target, problem.X_test]), y)
    assert_array_equal(
        compute_scores(adapted, problem.X_source),
        compute_scores(source.adapt(*problem.target, X_unlabeled=problem.X_test), problem.X_source),
    )
    assert adapted.predict(problem.X_source).dtype == problem.y_source.dtype


def test_frozen_layer_is_not_rescaled():
    layer = HiddenLayer(64, random_state=0).fit(X_SOURCE)
    model = TELMOWAClassifier(FrozenEstimator(layer)).fit(X_SOURCE, Y_SOURCE).adapt(X_DRIFTED)
    assert_array_equal(model.hidden_.transform(X), layer.transform(X))


@pytest.mark.parametrize("sentinel_count", [10, 280])
def test_regressor_raises_value_error_for_minus_one_as_sentinel(sentinel_count):
    problem = make_linear_problem(300)
    problem.y_target[:sentinel_count] = -1
    with pytest.raises(ValueError, match="Use None or NaN"):
        problem.fit(TELMOWARegressor(16))
