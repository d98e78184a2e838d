"""Ownership of the fitted state under assignment, refitting and threads."""

import copy
import threading

import numpy as np
import pytest
from sklearn.base import clone

from telm_owa import ELMClassifier, ELMRegressor, TELMOWAClassifier
from tests.support.assertions import assert_same_scores
from tests.support.estimators import make_frozen_layer
from tests.support.problems import make_dataset

X, y, Y = make_dataset(9000)
LAYER = make_frozen_layer(X, 16)


def run_in_threads(*jobs):
    threads = [threading.Thread(target=job) for job in jobs]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def test_concurrent_partial_fit_and_predict_lose_no_chunk():
    model, test_scores = ELMRegressor(LAYER, alpha=0.1).partial_fit(X, Y), []

    def add_chunks():
        for _ in range(10):
            model.partial_fit(X[:3000], Y[:3000])

    def evaluate_repeatedly():
        test_scores.extend(model.score(X[:50], Y[:50]) for _ in range(100))

    run_in_threads(add_chunks, add_chunks, add_chunks, evaluate_repeatedly, evaluate_repeatedly)
    weights = np.where(np.arange(len(X)) < 3000, 31, 1)
    reference = clone(model).fit(X, Y, sample_weight=weights)
    assert_same_scores(model, reference, X[:200])
    assert len(test_scores) == 200 and min(test_scores) > reference.score(X[:50], Y[:50]) - 0.02


def test_buffered_stream_keeps_copy_of_frozen_layer():
    frozen = make_frozen_layer(X, 16)
    model = ELMRegressor(frozen, alpha=0.1).partial_fit(X[:50], Y[:50])
    frozen.estimator.fit(1000 * X + 5000)
    model.partial_fit(X[50:99], Y[50:99])
    assert_same_scores(model, ELMRegressor(LAYER, alpha=0.1).fit(X[:99], Y[:99]), X[:20])


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_assigned_attributes_affect_only_that_model(method):
    classes = [[0, 1, 2]] * (method == "partial_fit")
    model = getattr(TELMOWAClassifier(16, random_state=0), method)(X[:99], y[:99], *classes)
    shallow_copy, names = copy.copy(model), np.array(["c", "b", "a"])
    expected = shallow_copy.predict(X)
    model.classes_ = names.tolist()
    model.hidden_.center_ = model.hidden_.center_ + 1
    assert np.mean(model.predict(X + 1) == names[expected]) > 0.999
    assert set(model.adapt(X[:9], names[y[:9]]).classes_) == set(names)
    assert (shallow_copy.predict(X) == expected).all()


def test_layer_from_before_refit_is_detached_from_model():
    model = ELMClassifier(16).fit(X[:99], y[:99])
    old_layer = model.hidden_
    expected = model.fit(X[99:300], y[99:300]).decision_function(X[:9])
    old_layer.bias_ = 0 * old_layer.bias_
    assert (model.decision_function(X[:9]) == expected).all()
