"""The standard deviations of `predict(return_std=True)`."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from telm_owa import ELMRegressor, HiddenLayer, TELMOWARegressor, load, save
from tests.reference.hidden_layer import normalize_rows
from tests.support.estimators import FIXED_PARAMETERS, fit_in_chunks
from tests.support.markers import parametrize_container
from tests.support.paths import DATA_DIRECTORY
from tests.support.problems import make_regression_problem

PROBLEM = make_regression_problem(400, 15, 600)


def compute_coverage(model, X, y):
    """Return the fraction of y inside the 90% prediction intervals."""
    predicted, std = model.predict(X, return_std=True)
    return np.mean(np.abs(predicted - y) <= 1.645 * std)


@pytest.mark.parametrize(
    "fit",
    [
        lambda X, y: ELMRegressor(256, random_state=0).fit(X[:300], y[:300]),
        lambda X, y: TELMOWARegressor(256, random_state=0).fit(X, y),
        lambda X, y: ELMRegressor(
            HiddenLayer(256, scaling="center"), alpha=1e-3, random_state=0
        ).fit(X, y),
        lambda X, y: fit_in_chunks(ELMRegressor(256, random_state=0), X, y, 3000),
    ],
    ids=["few rows", "many rows", "fixed parameters", "stream"],
)
def test_source_intervals_have_nominal_coverage(fit):
    X, y, *_ = make_regression_problem(12_000)
    assert 0.86 < compute_coverage(fit(X[:10_000], y[:10_000]), X[10_000:], y[10_000:]) < 0.97


@pytest.mark.parametrize(
    "parameters", [{}, FIXED_PARAMETERS, {"alignment": "paper"}], ids=["default", "fixed", "paper"]
)
@pytest.mark.parametrize("n_target", [5, 25, 400])
def test_target_intervals_have_nominal_coverage(n_target, parameters):
    problems = [make_regression_problem(300, n_target, 300, seed=seed) for seed in range(96)]
    coverages = [
        compute_coverage(
            problem.fit(TELMOWARegressor(128, random_state=0, **parameters)), *problem.test
        )
        for problem in problems
    ]
    assert 0.85 < np.mean(coverages) < 0.995


def test_std_has_shape_and_scale_of_y():
    scales = np.array([1e-6, 1e6])
    unscaled, scaled = (
        problem.fit(TELMOWARegressor(64, random_state=0))
        for problem in (PROBLEM, PROBLEM.map_labels(scales.__mul__))
    )
    predicted, std = unscaled.predict(PROBLEM.X_test, return_std=True)
    assert_array_equal(predicted, unscaled.predict(PROBLEM.X_test))
    assert_allclose(scaled.predict(PROBLEM.X_test, return_std=True)[1], std * scales, rtol=1e-3)
    single_output = ELMRegressor(16).fit(PROBLEM.X_source, PROBLEM.y_source[:, 0])
    assert [part.shape for part in single_output.predict(PROBLEM.X_target, return_std=True)] == [
        (15,),
        (15,),
    ]


@parametrize_container
@pytest.mark.parametrize("scaling", ["standard", "hellinger"])
def test_std_inflation_matches_formula(scaling, container):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(260, 9)) * (rng.random((260, 9)) < 0.6) * np.r_[[1] * 200, 1:61][:, None]
    model = ELMRegressor(HiddenLayer(32, scaling=scaling)).fit(container(X[:200]), X[:200, 0])
    x = normalize_rows(X, scaling)
    z = (x - x[:200].mean(axis=0)) * model.hidden_.scale_
    squared_norms = np.array(
        [(part**2).sum(axis=1) for part in (z, np.diff(z), X)][: 2 + (scaling == "hellinger")]
    )
    inflation = np.sqrt(
        np.maximum((squared_norms.T / squared_norms[:, :200].mean(axis=1)).max(axis=1) / 3, 1)
    )
    std = model.predict(container(X), return_std=True)[1]
    assert inflation.max() > 10
    assert_allclose(std / std.min(), inflation, rtol=1e-9)


@pytest.mark.parametrize(
    "corrupt", [lambda x: 0 * x, lambda x: 10 * x, np.flip, lambda x: x + 3 * np.eye(len(x))[40]]
)
def test_corrupted_spectrum_gets_wide_interval(corrupt):
    rng, wavelengths = np.random.default_rng(0), np.linspace(0, 1, 100)
    concentrations = rng.normal(1, 0.1, (90, 3))
    spectra = rng.normal(
        concentrations @ np.exp(-(((wavelengths - [[0.1], [0.3], [0.6]]) / 0.1) ** 2)), 0.01
    )
    source = TELMOWARegressor(256, random_state=0).fit(spectra[:80], concentrations[:80, 0])
    for model, offset in (
        (source, 0),
        (source.adapt(spectra[80:] + 0.1, concentrations[80:, 0]), 0.1),
    ):
        median_std = np.median(model.predict(spectra + offset, return_std=True)[1])
        assert model.predict([corrupt(spectra[0] + offset)], return_std=True)[1] > 3 * median_std


def test_std_is_preserved_by_save_and_by_dask_input(tmp_path):
    model = PROBLEM.fit(TELMOWARegressor(64))
    expected = model.predict(PROBLEM.X_test, return_std=True)[1]
    save(model, tmp_path / "model")
    assert_array_equal(
        load(tmp_path / "model").predict(PROBLEM.X_test, return_std=True)[1], expected
    )
    rows = da.from_array(PROBLEM.X_test, (100, -1))
    assert_array_equal(model.predict(rows, return_std=True)[1].compute(), expected)


def test_return_std_raises_value_error_for_format_1_model():
    model, X = load(DATA_DIRECTORY / "format_1/regressor.npz"), np.eye(6)
    for candidate in (model, model.adapt(X, X[:, :2])):
        with pytest.raises(ValueError, match=r"format 1.*fit the source again"):
            candidate.predict(X, return_std=True)
