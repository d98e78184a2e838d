"""The same data in every container, nulls included, gives the same model or the same error."""

from decimal import Decimal

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone, is_classifier

from telm_owa import TELMOWAClassifier, TELMOWARegressor
from tests.support.estimators import compute_scores

ROW_COUNT, SOURCE_COUNT = 60, 40
SAMPLE_DOMAIN = np.where(np.arange(ROW_COUNT) < SOURCE_COUNT, 1, -1)


def make_chunked_dictionary(values):
    """Each chunk has its own dictionary."""
    array = pa.array(values)
    return pa.chunked_array([array[:7].dictionary_encode(), array[7:].dictionary_encode()])


def make_nullable_series(values):
    return pd.Series(pd.array(values))


def make_dask_frame(columns):
    return dd.from_pandas(pd.DataFrame(map_columns(make_nullable_series, columns)), 3)


def map_columns(convert, columns):
    return {name: convert(values) for name, values in columns.items()}


def make_polars_categorical(values):
    series = pl.Series(values)
    return series.cast(pl.Categorical) if series.dtype == pl.String else series


def make_polars_enum(values):
    series = pl.Series(values)
    is_text = series.dtype == pl.String
    return series.cast(pl.Enum(series.drop_nulls().unique().sort())) if is_text else series


def make_masked_array(values):
    filler = next(value for value in values if value is not None)
    filled = [filler if value is None else value for value in values]
    return np.ma.array(filled, mask=[value is None for value in values])


# Each takes a list, with None for a null.
COLUMN_FACTORIES = {
    "masked array": make_masked_array,
    "pandas object": lambda values: pd.Series(values, dtype=object),
    "pandas nullable": make_nullable_series,
    "pandas array": pd.array,
    "pandas index": lambda values: pd.Index(pd.array(values)),
    "pandas categorical": lambda values: make_nullable_series(values).astype("category"),
    "pandas arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(values))),
    "dask": lambda values: make_dask_frame({"y": values})["y"],
    "polars": pl.Series,
    "polars categorical": make_polars_categorical,
    "polars enum": make_polars_enum,
    "arrow": pa.array,
    "arrow dictionary": lambda values: pa.array(values).dictionary_encode(),
    "arrow chunked dictionary": make_chunked_dictionary,
}
# Each takes a dict of such lists.
FRAME_FACTORIES = {
    "pandas": pd.DataFrame,
    "pandas nullable": lambda columns: pd.DataFrame(map_columns(make_nullable_series, columns)),
    "pandas categorical": lambda columns: pd.DataFrame(columns).astype("category"),
    "pandas arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
    "dask": make_dask_frame,
    "polars": pl.DataFrame,
    "arrow table": pa.table,
    "arrow record batch": pa.record_batch,
    "arrow dictionaries": lambda columns: pa.table(map_columns(make_chunked_dictionary, columns)),
}
LABEL_CONVERTERS = [
    lambda index, noise: ["low", "mid", "high"][index],
    lambda index, noise: index,
    lambda index, noise: 2**60 + index,
    lambda index, noise: index > 0,
    lambda index, noise: index + noise,
]


def draw_problem(seed):
    """Return an estimator, X's columns and y. Seeds cycle through label types and defects."""
    rng = np.random.default_rng(seed)
    class_indices, noise = rng.integers(0, 3, ROW_COUNT), rng.normal(0, 0.1, ROW_COUNT)
    columns = {
        "real": (class_indices + rng.normal(size=ROW_COUNT)).tolist(),
        "count": rng.poisson(2 + 3 * class_indices).tolist(),
    }
    if rng.random() < 0.5:
        columns["flag"] = (rng.random(ROW_COUNT) < 0.5).tolist()
    if rng.random() < 0.5:
        columns["price"] = [Decimal(int(cents)) / 4 for cents in rng.integers(0, 40, ROW_COUNT)]
    defect, label_type = divmod(seed, len(LABEL_CONVERTERS))
    y = list(map(LABEL_CONVERTERS[label_type], class_indices.tolist(), noise.tolist()))
    if defect > 0:
        for index in rng.choice(np.arange(SOURCE_COUNT, ROW_COUNT), 8, replace=False):
            y[index] = None
    if defect == 2:
        y[rng.integers(SOURCE_COUNT)] = None
    if defect == 3:
        columns[rng.choice(list(columns))][rng.integers(ROW_COUNT)] = None
    estimator_class = TELMOWARegressor if label_type == 4 else TELMOWAClassifier
    return estimator_class(24, precision="double", random_state=0), columns, y


def fit_and_summarize(estimator, X, y):
    """Return the classes and the scores, or the error's first words and None."""
    try:
        model = clone(estimator).fit(X, y, sample_domain=SAMPLE_DOMAIN)
    except ValueError as error:
        return str(error)[: len("Input X contains NaN")], None
    classes = repr(model.classes_.tolist()) if is_classifier(model) else None
    return classes, compute_scores(model, X)


@pytest.mark.parametrize("seed", range(4 * len(LABEL_CONVERTERS)))
def test_every_container_gives_same_model_or_same_error(seed):
    estimator, columns, y = draw_problem(seed)
    X = np.array(list(columns.values()), float).T
    expected_summary, expected_scores = fit_and_summarize(estimator, X, y)
    assert (expected_scores is None) == (seed >= 2 * len(LABEL_CONVERTERS))
    inputs = {f"X as {name}": (make(columns), y) for name, make in FRAME_FACTORIES.items()}
    inputs |= {f"y as {name}": (X, make(y)) for name, make in COLUMN_FACTORIES.items()}
    for name, arguments in inputs.items():
        summary, scores = fit_and_summarize(estimator, *arguments)
        assert summary == expected_summary, name
        if expected_scores is not None:
            assert_allclose(scores, expected_scores, atol=1e-9, err_msg=name)


@pytest.mark.parametrize("argument_name", ["sample_weight", "sample_domain"])
@pytest.mark.parametrize("name", COLUMN_FACTORIES)
def test_null_weight_or_domain_raises_value_error(name, argument_name):
    estimator, columns, y = draw_problem(0)
    column = COLUMN_FACTORIES[name]([None, *[1] * (ROW_COUNT - 1)])
    with pytest.raises(ValueError, match=argument_name):
        estimator.fit(pd.DataFrame(columns), y, **{argument_name: column})
