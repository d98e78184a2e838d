"""For equal parameters, the scores of precision="mixed" are within 1e-4 of those of "double"."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone

from benchmarks.common.native import record_solver_summaries
from telm_owa import ELMClassifier, ELMRegressor, HiddenLayer, TELMOWAClassifier, TELMOWARegressor
from tests.support import core_hooks
from tests.support.assertions import assert_close
from tests.support.estimators import FIXED_PARAMETERS, compute_scores, fit_supported_domains
from tests.support.markers import parametrize_alignment, parametrize_form
from tests.support.problems import make_classification_problem, make_problem_for
from tests.support.property_tests import make_seeded_settings

pytestmark = pytest.mark.usefixtures("large_input_paths")
seeded_settings = make_seeded_settings(max_examples=60, suppress_health_check=list(HealthCheck))
layers = st.builds(
    HiddenLayer,
    st.sampled_from([1, 17, 64, 129, 200]),
    activation=st.sampled_from(["sigmoid", "tanh", "relu"]),
    weights=st.sampled_from(["orthogonal", "normal", "uniform"]),
    gain=st.sampled_from([None, 1e-6, 1e-2, 50, 1e6]),
    scaling=st.sampled_from(["center", "standard", "hellinger", "l2", None]),
    random_state=st.integers(0, 9),
)
input_conversions = st.sampled_from(
    [np.asarray, np.float32, sparse.csr_array, lambda X: X + 1e4, lambda X: 1e-6 * X]
)


def powers_of_ten(min_exponent, max_exponent):
    return st.integers(min_exponent, max_exponent).map(lambda exponent: 10.0**exponent)


def assert_mixed_matches_double(model, problem):
    mixed, double = (clone(model).set_params(precision=name) for name in ("mixed", "double"))
    assert_close(
        compute_scores(fit_supported_domains(mixed, problem), problem.X_test),
        compute_scores(fit_supported_domains(double, problem), problem.X_test),
        1e-4,
    )


def draw_case(data, model):
    """Return a problem, and the mean diagonal entry of its centered Gram matrix."""
    problem = make_problem_for(
        model,
        data.draw(st.sampled_from([30, 129, 400])),
        data.draw(st.sampled_from([3, 30, 210])),
        n_features=data.draw(st.sampled_from([2, 10, 70])),
        seed=data.draw(st.integers(0, 9)),
    )
    convert = data.draw(input_conversions)
    problem = problem.map_features(convert)
    H = clone(model.hidden).fit_transform(problem.X_source)
    return problem, float(len(H) * H.var(axis=0).mean()) or 1.0


@pytest.mark.usefixtures("hidden_output_storage")
@pytest.mark.parametrize("estimator_class", [ELMClassifier, ELMRegressor])
@seeded_settings
@given(layers, powers_of_ten(-8, 4), st.booleans(), st.data())
def test_elm_meets_guarantee(estimator_class, layer, relative_alpha, fit_intercept, data):
    model = estimator_class(layer, fit_intercept=fit_intercept)
    problem, scale = draw_case(data, model)
    assert_mixed_matches_double(model.set_params(alpha=relative_alpha * scale), problem)


@parametrize_alignment
@pytest.mark.parametrize("estimator_class", [TELMOWAClassifier, TELMOWARegressor])
@seeded_settings
@given(layers, powers_of_ten(-8, 4), powers_of_ten(-8, 4), st.booleans(), st.data())
def test_telm_owa_meets_guarantee(
    estimator_class, alignment, layer, relative_source_alpha, relative_alpha, fit_intercept, data
):
    model = estimator_class(layer, alignment=alignment, fit_intercept=fit_intercept)
    problem, scale = draw_case(data, model)
    model.set_params(
        source_alpha=relative_source_alpha * scale,
        alpha=relative_alpha * scale,
        source_weight=data.draw(st.sampled_from([0, 0.003, 3])),
        alignment_weight=data.draw(st.sampled_from([0, 9, 99])) * relative_alpha * scale,
    )
    assert_mixed_matches_double(model, problem)


@pytest.mark.parametrize(
    ("layer", "n_features", "source_alpha", "alpha"),
    [
        (HiddenLayer(200, activation="relu", gain=0.01, scaling="center"), 2, 2.2e-4, 2.2e-7),
        (HiddenLayer(200, weights="normal", scaling="standard"), 70, 0.035, 3.5e-6),
    ],
)
def test_small_target_alpha_does_not_amplify_source_error(layer, n_features, source_alpha, alpha):
    model = TELMOWAClassifier(layer, alignment="paper", fit_intercept=False, random_state=0)
    model.set_params(source_alpha=source_alpha, alpha=alpha, source_weight=3, alignment_weight=0)
    assert_mixed_matches_double(model, make_classification_problem(400, 30, n_features=n_features))


@pytest.mark.parametrize("n_hidden", [40, 129, 600])
def test_predict_meets_guarantee_under_cancellation(n_hidden):
    problem, rng = make_classification_problem(30, n_features=2), np.random.default_rng(0)
    layer = HiddenLayer(n_hidden, weights="uniform", gain=1e-3, scaling="center", random_state=0)
    model = ELMClassifier(layer, alpha=1).fit(*problem.source)
    for weight_norm in np.geomspace(20, 300, 12):
        model.output_weights_ = rng.normal(0, weight_norm / n_hidden**0.5, (n_hidden, 3))
        expected = model.hidden_.transform(problem.X_test) @ model.output_weights_
        model.intercept_ = 0.3 - expected.mean(axis=0)
        assert_close(model.decision_function(problem.X_test), expected + model.intercept_, 1e-4)


def test_three_target_rows_with_negligible_alpha_meet_guarantee():
    layer = HiddenLayer(129, activation="relu", gain=0.01, scaling="l2", random_state=0)
    model = TELMOWAClassifier(layer, alignment="paper", fit_intercept=False, source_weight=0.003)
    model.set_params(source_alpha=7.07e-7, alpha=7.07e-11, alignment_weight=7e-9)
    assert_mixed_matches_double(model, make_classification_problem(129, 3, n_features=2))


@pytest.mark.parametrize("alpha", [1e-6, 1e-2, 100])
def test_default_layer_meets_guarantee(alpha):
    assert_mixed_matches_double(
        TELMOWAClassifier(**FIXED_PARAMETERS | {"alpha": alpha}, random_state=0),
        make_classification_problem(300, n_features=64),
    )


def test_million_rows_meet_guarantee():
    assert_mixed_matches_double(
        ELMClassifier(16, alpha=1e-3, random_state=0),
        make_classification_problem(1_000_000, n_features=3),
    )


def test_rows_far_outside_training_range_meet_guarantee():
    problem = make_classification_problem()
    assert_mixed_matches_double(
        ELMClassifier(64, alpha=1, random_state=0), problem._replace(X_test=1e40 * problem.X_test)
    )


@pytest.mark.parametrize("seed", range(6))
def test_source_scores_far_outside_range_of_y_meet_guarantee(seed):
    model = TELMOWAClassifier(HiddenLayer(336, scaling=None), alignment="paper", random_state=seed)
    model.set_params(source_alpha=0.08, alpha=0.04, source_weight=50, alignment_weight=0)
    assert_mixed_matches_double(
        model.set_params(fit_intercept=False),
        make_classification_problem(743, 234, n_features=2, seed=seed),
    )


@parametrize_form
@pytest.mark.parametrize(
    "estimator_class", [ELMClassifier, ELMRegressor, TELMOWAClassifier, TELMOWARegressor]
)
def test_well_conditioned_fit_does_not_fall_back_to_double(estimator_class, form):
    model = estimator_class(HiddenLayer(128, scaling="center"), alpha=1, form=form, random_state=0)
    problem = make_problem_for(model, 600, n_features=20)
    mixed, double = (clone(model).set_params(precision=name) for name in ("mixed", "double"))
    with record_solver_summaries() as summaries:
        fit_supported_domains(mixed, problem)
    assert summaries[0].termination == "converged" and summaries[0].iteration_count > 0
    fit_supported_domains(double, problem)
    assert np.abs(mixed.output_weights_ - double.output_weights_).max() > 1e-12


@pytest.mark.parametrize("estimator_class", [TELMOWAClassifier, TELMOWARegressor])
@seeded_settings
@given(
    st.sampled_from([3, 30, 300]), st.booleans(), st.sampled_from([0, 3, 10]), st.integers(0, 99)
)
def test_defaults_meet_guarantee_on_out_of_distribution_rows(
    estimator_class, n_target, has_unlabeled, distance, seed
):
    problem = make_problem_for(
        estimator_class(), 400, n_target, n_features=(2, 10, 70)[seed % 3], seed=seed
    )
    X_shifted = problem.X_test + distance * np.random.default_rng(seed).normal(
        size=problem.X_test.shape[1]
    )
    models = (
        estimator_class(128, precision=name, random_state=seed) for name in ("mixed", "double")
    )
    assert_close(
        *(
            compute_scores(problem.fit(model, problem.X_test if has_unlabeled else None), X_shifted)
            for model in models
        ),
        1e-4,
    )


@parametrize_alignment
@pytest.mark.parametrize("estimator_class", [TELMOWAClassifier, TELMOWARegressor])
@seeded_settings
@given(
    powers_of_ten(-8, 2),
    st.sampled_from([0, 0.003, 1]),
    st.sampled_from([0, 1]),
    st.integers(0, 99),
)
def test_adapt_after_set_params_meets_guarantee_or_raises_value_error(
    estimator_class, alignment, alpha, source_weight, alignment_weight, seed
):
    problem = make_problem_for(
        estimator_class(), 400, 100, n_features=(1, 2, 10)[seed % 3], seed=seed
    )

    def compute_adapted_scores(precision):
        source = estimator_class(128, precision=precision, random_state=seed).fit(*problem.source)
        source.set_params(
            alpha=alpha,
            source_weight=source_weight,
            alignment_weight=alignment_weight,
            alignment=alignment,
        )
        return compute_scores(source.adapt(*problem.target), problem.X_test)

    try:
        mixed = compute_adapted_scores("mixed")
    except ValueError as error:
        assert "fit the source again" in str(error)
        assert alpha < 0.1 or alignment == "paper"
    else:
        assert_close(mixed, compute_adapted_scores("double"), 1e-4)


def test_mostly_linear_source_adapts_after_set_params():
    X = np.random.default_rng(0).normal(size=(900, 40))
    y = np.random.default_rng(1).normal(X @ np.ones(40), 2)
    mixed, double = (
        TELMOWARegressor(512, precision=precision, random_state=0)
        .fit(X[:800], y[:800])
        .set_params(alpha=0.1, source_weight=1, alignment_weight=0)
        for precision in ("mixed", "double")
    )
    statistics = mixed._state.source.statistics
    assert statistics.linear_ratio > 1000 and statistics.solve_error > 0
    assert_close(*(model.adapt(X[800:] + 1, y[800:]).predict(X) for model in (mixed, double)), 1e-4)


@pytest.mark.parametrize("use_dot_products", [True, False])
@pytest.mark.parametrize(("n_features", "alpha"), [(3, 30), (40, 1), (200, 1), (200, 300)])
def test_quantized_factorization_meets_guarantee(n_features, alpha, use_dot_products):
    problem = make_classification_problem(1500, n_features=n_features)
    model = TELMOWAClassifier(
        HiddenLayer(1300, scaling="center"), source_alpha=alpha, random_state=0
    )
    with core_hooks.override_dot_product_instructions(use_dot_products):
        mixed = clone(model).fit(*problem.source)
    assert mixed._state.source.statistics.solve_error > 0  # 0 would mean a direct solve in double
    double = model.set_params(precision="double").fit(*problem.source)
    assert_close(
        compute_scores(mixed, problem.X_test), compute_scores(double, problem.X_test), 1e-4
    )


def test_adapt_in_double_raises_value_error_for_mixed_precision_source():
    problem = make_classification_problem(600)
    source = TELMOWAClassifier(HiddenLayer(128, scaling="center"), source_alpha=1).fit(
        *problem.source
    )
    with pytest.raises(ValueError, match="fit it again for precision='double'"):
        source.set_params(precision="double").adapt(*problem.target)


@pytest.mark.parametrize("scaling", ["auto", "standard"])
@pytest.mark.parametrize("seed", range(12))
def test_rows_far_from_low_rank_source_meet_guarantee(seed, scaling):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(20, 64))[np.arange(1000) % 20] + 1e-3 * rng.normal(size=(1000, 64))
    y = X @ rng.normal(size=64) / 8 + 0.3 * rng.normal(size=1000)
    X_shifted, layer = X[:100] + 10 * rng.normal(size=64), HiddenLayer(512, scaling=scaling)
    models = (
        ELMRegressor(layer, precision=precision, random_state=seed)
        for precision in ("mixed", "double")
    )
    assert_close(*(model.fit(X, y).predict(X_shifted) for model in models), 1e-4)
