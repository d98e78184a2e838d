"""Column names and column types of data frames."""

import datetime
from decimal import Decimal

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency

from telm_owa import (
    ELMClassifier,
    ELMRegressor,
    HiddenLayer,
    TargetKFold,
    TELMOWAClassifier,
    TELMOWARegressor,
    load,
    save,
    stack_domains,
)
from tests.support.estimators import ESTIMATOR_CLASSES
from tests.support.problems import make_dataset
from tests.support.subprocesses import run_python

X, LABELS, Y = make_dataset(60, 3)
X_COLUMNS = dict(zip("abc", X.T, strict=True))
Y_COLUMNS = {"oil": Y[:, 0], "water": Y[:, 1]}
FRAME_FACTORIES = {
    "pandas": pd.DataFrame,
    "polars": pl.DataFrame,
    "arrow table": pa.table,
    "arrow record batch": pa.record_batch,
    "dask": lambda columns: dd.from_pandas(pd.DataFrame(columns), 2),
}
parametrize_frame_type = pytest.mark.parametrize(
    "make_frame", FRAME_FACTORIES.values(), ids=FRAME_FACTORIES
)


def reverse_columns(columns):
    return dict(reversed(columns.items()))


@pytest.mark.parametrize("estimator_class", [HiddenLayer, *ESTIMATOR_CLASSES])
def test_estimator_passes_scikit_learn_column_name_check(estimator_class):
    check_dataframe_column_names_consistency(estimator_class.__name__, estimator_class(16))


@parametrize_frame_type
@pytest.mark.parametrize("columns", [reverse_columns(X_COLUMNS), X_COLUMNS | {"id": ["x"] * 60}])
def test_other_x_columns_raise_value_error(make_frame, columns):
    frame, other = make_frame(X_COLUMNS), make_frame(columns)
    model = TELMOWAClassifier(16).partial_fit(frame, LABELS, classes=[0, 1, 2])
    assert model.feature_names_in_.tolist() == list(X_COLUMNS)
    for call in (
        lambda: model.predict(other),
        lambda: model.suggest(other),
        lambda: model.partial_fit(other, LABELS),
        lambda: model.adapt(frame, LABELS, X_unlabeled=other),
    ):
        with pytest.raises(ValueError, match="feature names should match"):
            call()
    with pytest.raises(ValueError, match="same columns"):
        stack_domains((frame, LABELS), (other, LABELS))


@parametrize_frame_type
@pytest.mark.parametrize("columns", [reverse_columns(Y_COLUMNS), {"oil": X[:, 0], "salt": X[:, 1]}])
def test_other_y_columns_raise_value_error(make_frame, columns):
    frame, other = make_frame(Y_COLUMNS), make_frame(columns)
    model = TELMOWARegressor(16).partial_fit(X, frame)
    for call in (
        lambda y: model.adapt(X, y),
        lambda y: model.adapt(X, Y).adapt(X, y),
        lambda y: model.partial_fit(X, y),
        lambda y: model.score(X, y),
        lambda y: stack_domains((X, frame), (X, y)),
    ):
        call(frame)
        call(Y)
        with pytest.raises(ValueError, match=r"source's columns \['oil', 'water'\]"):
            call(other)
    is_unlabeled = np.arange(len(X)) > 10
    partial = {name: np.where(is_unlabeled, np.nan, values) for name, values in columns.items()}
    with pytest.raises(ValueError, match="source's columns"):
        model.suggest(X, make_frame(partial))


@pytest.mark.parametrize("estimator_class", [ELMRegressor, ELMClassifier])
@pytest.mark.parametrize("convert", [np.asarray, da.from_array])
def test_y_names_survive_saving(estimator_class, convert, tmp_path):
    y = pd.DataFrame(Y_COLUMNS).gt(0).astype(int)
    save(estimator_class(16).fit(convert(X), y), tmp_path / "model.npz")
    with pytest.raises(ValueError, match="source's columns"):
        load(tmp_path / "model.npz").score(X, y[["water", "oil"]])


def test_single_output_may_have_another_name():
    source = TELMOWARegressor(16).fit(X, pd.DataFrame({"ppm": Y[:, 0]}))
    assert source.adapt(X, pd.DataFrame({"reference": Y[:, 0]})).predict(X).shape == (len(X), 1)


@parametrize_frame_type
@pytest.mark.parametrize(
    "value",
    [
        datetime.datetime(2020, 1, 1),
        datetime.datetime(2020, 1, 1, tzinfo=datetime.UTC),
        datetime.date(2020, 1, 1),
        datetime.time(12),
        datetime.timedelta(1),
        [1.0],
        {"field": 1},
        "text",
    ],
    ids=repr,
)
def test_non_numeric_column_raises_value_error_naming_it(make_frame, value):
    with pytest.raises(ValueError, match=r"real numbers.* in column 'extra'"):
        ELMRegressor(8).fit(make_frame(X_COLUMNS | {"extra": [value] * len(X)}), Y)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame(index=range(60)), "no columns.*separator"),
        (pl.DataFrame(X_COLUMNS).drop(*X_COLUMNS), "no columns.*separator"),
        (pa.table(X_COLUMNS).select([]), "no columns.*separator"),
        (pl.LazyFrame(X_COLUMNS), "lazy.*collect"),
        (pd.DataFrame(X, columns=list("aab")), "duplicate column names"),
        (pl.DataFrame(X_COLUMNS).clear(), "0 samples"),
    ],
)
def test_unusable_frame_raises_value_error(frame, message):
    with pytest.raises(ValueError, match=message):
        ELMRegressor(8).fit(frame, Y)


@pytest.mark.parametrize(
    "make_column",
    [
        lambda values: pl.Series(values, dtype=pl.Int128),
        lambda values: pa.array([None if value is None else Decimal(value) for value in values]),
        lambda values: pa.array(values).dictionary_encode(null_encoding="encode"),
        lambda values: pa.RunEndEncodedArray.from_arrays(range(1, len(values) + 1), values),
        lambda values: pd.Series(values, dtype="Sparse[float]"),
    ],
)
def test_nulls_in_uncommon_column_types_are_unlabeled(make_column):
    y = [*LABELS[:20].tolist(), *[None] * 40]
    source = TELMOWARegressor(16, random_state=0).fit(X, LABELS)
    assert_array_equal(source.adapt(X, make_column(y)).predict(X), source.adapt(X, y).predict(X))


@parametrize_frame_type
def test_stacked_frames_can_be_split_and_fitted(make_frame):
    frame = make_frame(X_COLUMNS)
    X_stacked, y, sample_domain = stack_domains((frame, LABELS), (frame, LABELS), frame)
    assert len(list(TargetKFold(2).split(X_stacked, y, sample_domain))) == 2
    model = TELMOWAClassifier(16).fit(X_stacked, y, sample_domain=sample_domain)
    assert model.feature_names_in_.tolist() == list(X_COLUMNS)


def test_nanosecond_timestamps_are_not_read_as_integers():
    timestamps = np.arange(len(X)).astype("datetime64[ns]")
    with pytest.raises(ValueError, match="y must hold numbers"):
        ELMRegressor(8).fit(X, pd.DataFrame(Y_COLUMNS | {"time": timestamps}))
    frame = pd.DataFrame(X_COLUMNS | {"time": pd.Series(list(timestamps), dtype=object)})
    with pytest.raises(ValueError, match="column 'time'"):
        ELMRegressor(8).fit(frame, Y)


@pytest.mark.parametrize(
    ("classes", "first_target_label"),
    [
        ([1, 2**60, 2**60 + 1], 1),
        ([1, 2**60, 2**60 + 1], None),
        ([False, True], None),
        ([datetime.date(2020, 1, 1), datetime.date(2020, 1, 2)], None),
    ],
)
def test_stacking_null_target_labels_keeps_source_classes(classes, first_target_label):
    y_source = pl.Series(classes * (len(X) // len(classes)))
    y_target = pl.Series([first_target_label, *[None] * 59], dtype=y_source.dtype)
    X_stacked, y, sample_domain = stack_domains((X, y_source), (X, y_target))
    model = TELMOWAClassifier(8).fit(X_stacked, y, sample_domain=sample_domain)
    assert repr(model.classes_.tolist()) == repr(classes)


def test_score_accepts_decimal_labels():
    y = pl.Series(list(map(Decimal, LABELS.tolist())))
    model = ELMClassifier(8, random_state=0)
    assert model.fit(X, y).score(X, y) == model.fit(X, LABELS).score(X, LABELS)


@pytest.mark.parametrize("sparse_format", ["csr", "csc", "coo"])
def test_boolean_sparse_duplicates_count_once(sparse_format):
    data, indices = np.ones(4, bool), [1, 1, 0, 0]
    if sparse_format == "coo":
        matrix = sparse.coo_array((data, ([0, 0, 1, 1], indices)))
    else:
        matrix = getattr(sparse, f"{sparse_format}_array")((data, indices, [0, 2, 4]))
    expected = [[0, 1], [1, 0]]
    assert_array_equal(HiddenLayer(4, scaling=None).fit(matrix).scale_input(matrix), expected)
    assert_array_equal(stack_domains((matrix, [0, 1]), (matrix, [0, 1]))[0].toarray(), expected * 2)
    assert matrix.nnz == 4


def test_arrays_do_not_import_narwhals():
    program = (
        "import sys, numpy as np; from telm_owa._validation.dataset import validate_dataset;"
        "validate_dataset(np.eye(2), [0, 1], np.ones(2), None, '');"
        "print('narwhals' in sys.modules)"
    )
    assert run_python("-c", program).stdout == "False\n"


def test_estimators_do_not_import_sklearn_metrics():
    names = ", ".join(estimator_class.__name__ for estimator_class in ESTIMATOR_CLASSES)
    program = f"import sys; from telm_owa import {names}; print('sklearn.metrics' in sys.modules)"
    assert run_python("-c", program).stdout == "False\n"
