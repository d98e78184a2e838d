"""Every container, dtype and memory layout of X gives the same model."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from telm_owa import ELMClassifier, SSELMClassifier, TELMOWAClassifier, TELMOWARegressor
from tests.support.arrays import LAYOUTS
from tests.support.assertions import assert_close
from tests.support.estimators import compute_scores
from tests.support.memory import trace_peak_bytes
from tests.support.problems import make_classification_problem


def make_csr_with_duplicates(X):
    half = sparse.csr_array(X / 2)
    return sparse.csr_array((half.data.repeat(2), half.indices.repeat(2), 2 * half.indptr), X.shape)


def make_csr_with_int64_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


COLUMNS = list("abcdefgh")
PROBLEM = make_classification_problem(60, 12, 30).map_features(lambda X: np.round(20 * X.clip(0)))
FRAME_FACTORIES = {
    "pandas": lambda X, columns=COLUMNS: pd.DataFrame(X, columns=columns),
    "polars": lambda X, columns=COLUMNS: pl.DataFrame(X, columns, orient="row"),
}
DTYPES = ["f2", "f4", "g", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4", "O"]
SPARSE_TYPES = ["csr_matrix", "csc_array", "coo_array", "lil_matrix", "dok_array", "bsr_array"]
CONTAINERS = {
    **LAYOUTS,
    **FRAME_FACTORIES,
    **{dtype: lambda X, dtype=dtype: X.astype(dtype) for dtype in DTYPES},
    **{name: getattr(sparse, name) for name in SPARSE_TYPES},
    "sparse integers": lambda X: sparse.csr_array(X.astype(np.uint8)),
    "duplicate entries": make_csr_with_duplicates,
    "int64 indices": make_csr_with_int64_indices,
    "nullable": lambda X: FRAME_FACTORIES["pandas"](X).astype("Int64"),
    "mixed columns": lambda X: FRAME_FACTORIES["pandas"](X).astype({"a": "uint8", "b": object}),
    "masked array": np.ma.array,
}


@pytest.mark.parametrize("estimator_class", [TELMOWAClassifier, TELMOWARegressor, SSELMClassifier])
@pytest.mark.parametrize("name", CONTAINERS)
def test_scores_do_not_depend_on_container(name, estimator_class):
    convert = CONTAINERS[name]
    X, y, sample_domain = PROBLEM.stack(PROBLEM.X_test)
    model = estimator_class(40, precision="double", random_state=0)
    expected = compute_scores(model.fit(X, y, sample_domain=sample_domain), PROBLEM.X_test)
    assert_close(
        compute_scores(
            model.fit(convert(X), y, sample_domain=sample_domain), convert(PROBLEM.X_test)
        ),
        expected,
    )


@pytest.mark.parametrize("name", CONTAINERS)
def test_adapt_and_stack_domains_accept_every_container(name):
    problem = PROBLEM.map_features(CONTAINERS[name])
    model = TELMOWAClassifier(40, precision="double", random_state=0)
    expected = compute_scores(PROBLEM.fit(model, PROBLEM.X_test), PROBLEM.X_test)
    assert_close(compute_scores(problem.fit(model, problem.X_test), problem.X_test), expected)
    adapted = model.fit(*problem.source).adapt(*problem.target, X_unlabeled=problem.X_test)
    assert_close(compute_scores(adapted, problem.X_test), expected)


@pytest.mark.parametrize("make_frame", FRAME_FACTORIES.values(), ids=FRAME_FACTORIES)
def test_predict_and_adapt_raise_value_error_for_reordered_columns(make_frame):
    model = TELMOWAClassifier(16).fit(make_frame(PROBLEM.X_source), PROBLEM.y_source)
    assert model.feature_names_in_.tolist() == COLUMNS
    swapped = make_frame(PROBLEM.X_target, COLUMNS[::-1])
    for call in (
        lambda: model.predict(swapped),
        lambda: model.adapt(swapped, PROBLEM.y_target),
        lambda: model.adapt(make_frame(PROBLEM.X_target), PROBLEM.y_target, X_unlabeled=swapped),
        lambda: model.adapt(make_frame(PROBLEM.X_target), PROBLEM.y_target).predict(swapped),
    ):
        with pytest.raises(ValueError, match="feature names"):
            call()


def test_sparse_input_is_not_densified():
    rng = np.random.default_rng(0)
    y = np.arange(1000) % 2
    X = sparse.csr_array((np.ones(1000), (np.arange(1000), rng.integers(0, 9, 1000) + 50_000 * y)))
    model = ELMClassifier(64, random_state=0)
    accuracy, peak_bytes = trace_peak_bytes(lambda: model.fit(X, y).score(X, y))
    assert accuracy == 1
    assert peak_bytes < 8 * X.shape[0] * X.shape[1] / 20


def test_fit_neither_modifies_nor_references_input_arrays():
    X, y, sample_domain = PROBLEM.stack(PROBLEM.X_test)
    inputs = [X, y, sample_domain, np.linspace(1, 2, len(y))]
    copies = [array.copy() for array in inputs]
    model = TELMOWAClassifier(40, class_weight="balanced")
    before = compute_scores(
        model.fit(X, y, sample_domain=sample_domain, sample_weight=inputs[3]), PROBLEM.X_test
    )
    for array, copy in zip(inputs, copies, strict=True):
        assert_array_equal(array, copy)
        array[...] = 0
    assert_array_equal(compute_scores(model, PROBLEM.X_test), before)


def test_fit_does_not_canonicalize_sparse_input_in_place():
    X = make_csr_with_duplicates(PROBLEM.X_source)
    stored = X.data.copy()
    ELMClassifier(8).fit(X, PROBLEM.y_source)
    assert_array_equal(X.data, stored)
