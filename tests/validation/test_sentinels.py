"""The values of y that denote unlabeled rows."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from telm_owa import DAELMSClassifier, TELMOWAClassifier, TELMOWARegressor
from tests.support.estimators import make_classifier
from tests.support.problems import make_classification_problem, make_regression_problem

PROBLEM = make_classification_problem()
CLASS_NAMES = np.array(["ant", "bee", "cat"])


@pytest.mark.parametrize("estimator_class", [TELMOWAClassifier, DAELMSClassifier])
@pytest.mark.parametrize(("dtype", "expected"), [(np.int32, "i"), (bool, "b")])
def test_unlabeled_rows_do_not_change_label_dtype_kind(estimator_class, dtype, expected):
    model = PROBLEM.map_labels(lambda y: (y > 0).astype(dtype)).fit(
        estimator_class(20), PROBLEM.X_test
    )
    assert model.classes_.dtype.kind == model.predict(PROBLEM.X_test).dtype.kind == expected


@pytest.mark.parametrize(
    ("labels", "sentinel", "container"),
    [
        ([0, 1, 2], -1, np.array),
        ([0, 1, 2], None, list),
        ([0, 1, 2], np.nan, np.array),
        ([0, 1, 2], pd.NA, lambda y: pd.Series(y, dtype="Int64")),
        ([0, 1, 2], None, pl.Series),
        ([0, 1, 2], 9, lambda y: np.ma.masked_equal(y, 9)),
        ([0, 1, 2], np.nan, lambda y: np.array(y, dtype=np.float32)),
        ("abc", None, list),
        ("abc", np.nan, list),
        ("abc", -1, list),
        ("abc", None, pd.Series),
        ("abc", None, lambda y: pd.Series(y, dtype="string")),
    ],
)
def test_sentinels_denote_unlabeled_rows(labels, sentinel, container):
    X, _, sample_domain = PROBLEM.stack(PROBLEM.X_test)
    y = container(
        [labels[code] for code in [*PROBLEM.y_source, *PROBLEM.y_target]]
        + [sentinel] * len(PROBLEM.X_test)
    )
    model = make_classifier(100).fit(X, y, sample_domain=sample_domain)
    assert model.classes_.tolist() == list(labels)
    assert_array_equal(
        model.output_weights_, PROBLEM.fit(make_classifier(100), PROBLEM.X_test).output_weights_
    )


@pytest.mark.parametrize("sentinel", [-1, np.nan])
def test_target_with_only_sentinels_is_unlabeled(sentinel):
    y_target = np.full(len(PROBLEM.X_test), sentinel)
    problem = PROBLEM._replace(X_target=PROBLEM.X_test + 2, y_target=y_target)
    model = problem.fit(make_classifier(100))
    expected = make_classifier(100).fit(*PROBLEM.source).adapt(PROBLEM.X_test + 2)
    assert_array_equal(model.output_weights_, expected.output_weights_)
    assert model.classes_.dtype == PROBLEM.y_source.dtype


def test_minus_one_is_valid_regression_label():
    problem = make_regression_problem(n_outputs=1)
    problem.y_target[::2] = -1
    model = TELMOWARegressor(30, random_state=0)
    expected = model.fit(*problem.source).adapt(*problem.target).predict(problem.X_test)
    assert_array_equal(problem.fit(model).predict(problem.X_test), expected)


@pytest.mark.parametrize(
    ("sentinel", "message"), [(-1, "X_unlabeled"), (np.inf, "infinity"), ("a", "mixes")]
)
def test_adapt_raises_value_error_for_sentinel_other_than_none_or_nan(sentinel, message):
    with pytest.raises(ValueError, match=message):
        make_classifier(100).fit(*PROBLEM.source).adapt(
            PROBLEM.X_target, [sentinel, *PROBLEM.y_target[1:].tolist()]
        )


@pytest.mark.parametrize("sentinel", [None, np.nan])
def test_missing_string_dtype_values_are_unlabeled(sentinel):
    X, y, sample_domain = PROBLEM.map_labels(CLASS_NAMES.take).stack(PROBLEM.X_test)
    y = np.array([label or sentinel for label in y], np.dtypes.StringDType(na_object=sentinel))
    model = make_classifier(100).fit(X, y, sample_domain=sample_domain)
    assert model.classes_.tolist() == CLASS_NAMES.tolist()
