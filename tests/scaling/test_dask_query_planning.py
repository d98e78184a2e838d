"""Dask with array query planning, which it reads from the environment when it is imported."""

import numpy as np
import pytest
from sklearn.base import clone

from telm_owa import ELMRegressor, TELMOWAClassifier
from tests.support.assertions import assert_same_scores
from tests.support.estimators import WEAK_SOURCE_PARAMETERS, make_frozen_layer
from tests.support.problems import make_dataset
from tests.support.subprocesses import run_isolated

X, y, Y = make_dataset(900)


def drop_negative_rows(array):
    """Return a filtered array, whose chunk sizes are unknown."""
    chunks = ((np.nan,) * array.numblocks[0], *array.chunks[1:])
    return array.map_blocks(lambda block: block[block[:, 0] > 0], chunks=chunks, dtype=array.dtype)


def check_fit_and_predictions(uses_cluster):
    import dask.array as da
    import distributed

    assert hasattr(da.ones(1), "expr")
    client = distributed.Client(processes=False, dashboard_address=None) if uses_cluster else None
    layer, weights = make_frozen_layer(X), np.arange(len(X)) % 3
    rows = (da.from_array(X, chunks=(200, 4)) + 1) - 1
    sample_domain = np.where(np.arange(len(X)) < 860, 1, -1)
    classifier = TELMOWAClassifier(layer, **WEAK_SOURCE_PARAMETERS)
    for model, y_train, options in [
        (classifier, y, {"sample_domain": sample_domain}),
        (ELMRegressor(layer, alpha=0.1, verbose=True), Y, {"sample_weight": weights}),
        (ELMRegressor(layer, alpha=0.1), Y[:, 0], {}),
    ]:
        lazy_options = {name: da.from_array(values, 250) for name, values in options.items()}
        fitted = clone(model).fit(rows, da.from_array(y_train, 350), **lazy_options)
        assert_same_scores(fitted, model.fit(X, y_train, **options), X)
        for method in ("predict", "decision_function", "predict_proba"):
            if hasattr(model, method):
                expected = getattr(fitted, method)(X)
                actual = getattr(fitted, method)(rows).compute()
                np.testing.assert_allclose(actual, expected, atol=1e-4, strict=True)

    filtered, is_kept = drop_negative_rows(da.from_array(X, chunks=(200, -1))), X[:, 0] > 0
    fitted = clone(classifier).fit(filtered, y[is_kept])
    assert_same_scores(fitted, clone(classifier).fit(X[is_kept], y[is_kept]), X)
    if client:
        client.close()


@pytest.mark.parametrize("uses_cluster", [False, True], ids=["threads", "distributed"])
def test_fit_and_predictions_match_those_in_memory(uses_cluster):
    run_isolated(check_fit_and_predictions, uses_cluster, DASK_ARRAY__QUERY_PLANNING="True")
