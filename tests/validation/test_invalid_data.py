"""Invalid data raises an error that names the argument and leaves the model unchanged."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from telm_owa import (
    DAELMSClassifier,
    ELMClassifier,
    ELMRegressor,
    TELMOWAClassifier,
    TELMOWARegressor,
)
from tests.support.arrays import replace_entries
from tests.support.estimators import ESTIMATOR_CLASSES, compute_scores
from tests.support.markers import (
    parametrize_container,
    parametrize_frame_factory,
    parametrize_precision,
)
from tests.support.problems import make_classification_problem, make_regression_problem

PROBLEM = make_classification_problem(30, 6, 9)
X, y, SAMPLE_DOMAIN = PROBLEM.stack(PROBLEM.X_test)


@pytest.mark.parametrize(
    "estimator_class",
    [
        estimator_class
        for estimator_class in ESTIMATOR_CLASSES
        if estimator_class.__name__[0] != "E"
    ],
)
@parametrize_container
@pytest.mark.parametrize("weight", [0, 1])
@pytest.mark.parametrize("row", [1, 31, -1], ids=["source", "target", "unlabeled"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_fit_raises_value_error_for_non_finite_feature_in_any_domain(
    value, row, weight, container, estimator_class
):
    weights = replace_entries(np.ones(len(y)), row, weight)
    with pytest.raises(ValueError, match=r"X contains.*(NaN|infinity)"):
        estimator_class(8).fit(
            container(replace_entries(X, (row, 2), value)),
            y,
            sample_domain=SAMPLE_DOMAIN,
            sample_weight=weights,
        )


def test_fit_raises_value_error_for_nan_in_domain_with_zero_weight():
    problem = make_classification_problem(9000, 6)
    for row in range(12):  # the scaling is fitted on a subsample, which omits some of these rows
        with pytest.raises(ValueError, match="X contains NaN"):
            problem._replace(X_source=replace_entries(problem.X_source, row, np.nan)).fit(
                DAELMSClassifier(8, source_weight=0)
            )


@parametrize_precision
@pytest.mark.parametrize("method", ["predict", "predict_proba", "decision_function"])
@pytest.mark.parametrize(
    ("X_invalid", "message"),
    [
        (replace_entries(PROBLEM.X_target, (2, 1), np.nan), "NaN"),
        (replace_entries(PROBLEM.X_target, (2, 1), -np.inf), "infinity"),
        (PROBLEM.X_target[:, :3], "3 features"),
        (PROBLEM.X_target[0], "2D"),
        (PROBLEM.X_target[:0], "0 sample"),
    ],
)
def test_prediction_raises_value_error_for_invalid_features(X_invalid, message, method, precision):
    model = PROBLEM.fit(TELMOWAClassifier(8, precision=precision))
    with pytest.raises(ValueError, match=message):
        getattr(model, method)(X_invalid)


def make_csr_with_out_of_range_index():
    matrix = sparse.csr_array(X)
    matrix.indices[0] = 99
    return matrix


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("X", X[:, :0], "0 feature"),
        ("X", X + 0j, "Complex"),
        ("X", replace_entries(X, 0, "a"), "string"),
        ("X", replace_entries(X, 0, None), "NaN"),
        ("X", np.ma.masked_less(X, 0), "masked"),
        ("X", make_csr_with_out_of_range_index(), "malformed"),
        ("X", pd.DataFrame(X).astype("Float64").mask(X < 0), "NaN"),
        ("y", None, "y is None"),
        ("y", y[1:], "inconsistent"),
        ("y", y + 0.5, "continuous"),
        ("y", replace_entries(y, 0, np.nan), "y contains NaN"),
        ("y", replace_entries(y, 0, np.inf), "y contains infinity"),
        ("y", replace_entries(y, 0, "a"), "mixes"),
        ("y", [[0, 1], *[[0]] * (len(y) - 1)], "y must be"),
        ("y", pd.Series([[0]] * len(y)), "single values"),
        ("sample_domain", SAMPLE_DOMAIN > 0, ">= 0 for source"),
        ("sample_domain", SAMPLE_DOMAIN + 1, ">= 0 for source"),
        ("sample_domain", SAMPLE_DOMAIN - 5, "no source rows"),
        ("sample_domain", SAMPLE_DOMAIN.astype(str), "sample_domain"),
        ("sample_domain", replace_entries(SAMPLE_DOMAIN, 0, np.nan), "sample_domain"),
        ("sample_domain", SAMPLE_DOMAIN[1:], "sample_domain has shape"),
        ("sample_weight", np.ones(3), "sample_weight has 3"),
        ("sample_weight", -np.ones(len(y)), "negative"),
        ("sample_weight", np.full(len(y), np.nan), "sample_weight contains NaN"),
        ("sample_weight", SAMPLE_DOMAIN < 0, "every source row"),
        ("sample_weight", SAMPLE_DOMAIN > 0, "every labeled target row"),
    ],
)
def test_fit_with_invalid_argument_raises_value_error_and_keeps_model(name, value, message):
    model = PROBLEM.fit(TELMOWAClassifier(8))
    before = compute_scores(model, PROBLEM.X_test)
    with pytest.raises(ValueError, match=message):
        model.fit(**{"X": X, "y": y, "sample_domain": SAMPLE_DOMAIN} | {name: value})
    assert_array_equal(compute_scores(model, PROBLEM.X_test), before)


@pytest.mark.parametrize(
    "X_unlabeled",
    [replace_entries(PROBLEM.X_test, (1, 1), np.nan), PROBLEM.X_test[:, :3], PROBLEM.X_test[0]],
)
def test_adapt_raises_value_error_naming_invalid_unlabeled_rows(X_unlabeled):
    with pytest.raises(ValueError, match="X_unlabeled"):
        TELMOWAClassifier(8).fit(*PROBLEM.source).adapt(*PROBLEM.target, X_unlabeled=X_unlabeled)


def test_regressor_raises_value_error_for_invalid_y():
    problem = make_regression_problem()
    with pytest.raises(ValueError, match="y must hold numbers"):
        ELMRegressor(8).fit(problem.X_source, ["a"] * len(problem.X_source))
    with pytest.raises(ValueError, match="y must hold numbers"):
        ELMRegressor(8).fit(
            problem.X_source, np.full(len(problem.X_source), "NaT", "datetime64[D]")
        )
    with pytest.raises(ValueError, match="y has 1 outputs"):
        TELMOWARegressor(8).fit(*problem.source).adapt(problem.X_target, problem.y_target[:, 0])
    with pytest.raises(ValueError, match=r"no value in outputs \[0\]"):
        problem._replace(y_target=replace_entries(problem.y_target, np.s_[:, 0], np.nan)).fit(
            TELMOWARegressor(8)
        )


def test_fit_raises_value_error_for_datetime_column():
    frame = pd.DataFrame({"when": pd.date_range("2020-01-01", periods=3), "size": [1.0, 2.0, 3.0]})
    with pytest.raises(ValueError, match=r"X must hold real numbers.*datetime"):
        ELMRegressor(8).fit(frame, [1, 2, 3])


@parametrize_frame_factory
@pytest.mark.parametrize(
    "invalid_column", [["M", "F", "M"], [1.0, np.nan, 2.0], [1, None, 2], [1.0, 2.0, np.inf]]
)
def test_value_error_names_invalid_frame_column(make_frame, invalid_column):
    rows = make_frame({"age": [1, 2, 3], "second": invalid_column})
    fitted = ELMClassifier(8).fit(make_frame({"age": [1, 2, 3], "second": [3, 1, 2]}), [0, 1, 0])
    for call in (lambda: ELMClassifier(8).fit(rows, [0, 1, 0]), lambda: fitted.predict(rows)):
        with pytest.raises(ValueError, match="column 'second'"):
            call()


@parametrize_container
def test_value_error_gives_index_of_invalid_array_column(container):
    with pytest.raises(ValueError, match=r"NaN in column 2\."):
        ELMClassifier(8).fit(container([[0, 0, np.nan], [1, 0, 1]]), [0, 1])
