"""Sparse indices and fitted arrays are validated before native code reads them."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from telm_owa import ELMClassifier, HiddenLayer, load
from tests.support.arrays import make_unaligned
from tests.support.estimators import compute_scores
from tests.support.paths import DATA_DIRECTORY
from tests.support.problems import make_classification_problem, make_dataset
from tests.support.subprocesses import run_isolated

X, y, _ = make_dataset(40)


def generate_malformed_matrices():
    for sparse_class in (sparse.csr_array, sparse.csc_matrix, sparse.bsr_array):
        for name, index, value in [
            ("indices", 3, -1),
            ("indices", -1, 10**6),
            ("indptr", 0, -5),
            ("indptr", 1, 10**6),
            ("indptr", -1, 10**6),
        ]:
            matrix = sparse_class(X)
            getattr(matrix, name)[index] = value
            yield matrix
        for name in ("data", "indices", "indptr"):
            matrix = sparse_class(X)
            setattr(matrix, name, getattr(matrix, name)[:-1])
            yield matrix
    for name in ("row", "col"):
        for value in (-1, 10**6):
            matrix = sparse.coo_array(X)
            getattr(matrix, name)[3] = value
            yield matrix
    for value in (-1, 10**6):
        matrix = sparse.lil_array(X)
        matrix.rows[3][-1] = value
        yield matrix


def check_malformed_matrices():
    model = load(DATA_DIRECTORY / "format_1" / "streamed.npz")
    for matrix in generate_malformed_matrices():
        for call in (
            lambda rows: ELMClassifier(8).fit(rows, y),
            lambda rows: model.partial_fit(rows, y),
            lambda rows: model.adapt(X, y, X_unlabeled=rows),
            HiddenLayer(8).fit,
            model.predict,
            model.hidden_.transform,
        ):
            with pytest.raises(ValueError, match=r"malformed sparse|X\.indices"):
                call(matrix)


def test_malformed_sparse_indices_raise_value_error():
    run_isolated(check_malformed_matrices)


def check_invalid_attributes():
    failures = []
    for sample in ("classifier", "regressor"):
        original = load(DATA_DIRECTORY / "format_1" / f"{sample}.npz")
        for is_layer, owner in enumerate([original, original.hidden_]):
            fitted_names = [name for name in dir(owner) if name[0] != "_" and name[-1] == "_"]
            array_names = [
                name for name in fitted_names if isinstance(getattr(owner, name, 0), np.ndarray)
            ]
            assert len(array_names) >= 2
            for name in array_names:
                value = getattr(owner, name)
                too_long, all_nan = np.concatenate([value, value]), np.full(value.shape, np.nan)
                candidates = [value[:-1], value[..., :-1], value[:0], value[None], too_long]
                for invalid in candidates + ([] if name == "classes_" else [all_nan]):
                    model = copy.deepcopy(original)
                    compute_scores(model, X)  # fills caches that the assignment must invalidate
                    setattr(model.hidden_ if is_layer else model, name, invalid)
                    try:
                        model.predict(X)
                    except ValueError:
                        continue
                    failures.append(
                        f"{sample}: {name} of shape {invalid.shape}, {invalid.ravel()[:1]}"
                    )
    assert not failures, "\n".join(failures)


def test_predict_raises_value_error_for_invalid_assigned_attribute():
    run_isolated(check_invalid_attributes)


def test_valid_assignment_takes_effect_and_in_place_edit_raises_value_error():
    model = ELMClassifier(8).fit(X, y)
    before = model.decision_function(X)
    with pytest.raises(ValueError, match="read-only"):
        model.intercept_[0] = 5
    model.intercept_ = model.intercept_ + 1
    np.testing.assert_allclose(model.decision_function(X), before + 1, atol=1e-4)


def test_unaligned_sparse_buffers_and_fitted_arrays_give_same_scores():
    problem = make_classification_problem()
    rows = sparse.csr_array(problem.X_source)
    model = ELMClassifier(HiddenLayer(32, weights="normal"), random_state=0).fit(
        rows, problem.y_source
    )
    expected = model.decision_function(rows)
    for name in ("data", "indices", "indptr"):
        setattr(rows, name, make_unaligned(getattr(rows, name)))
    layer = model._state.layer
    vars(layer).update(
        input_weights=make_unaligned(layer.input_weights), bias=make_unaligned(layer.bias)
    )
    del vars(layer)["native"]
    model.intercept_ = model.intercept_  # rebuilds the predictor from the unaligned arrays
    assert_array_equal(model.decision_function(rows), expected)
