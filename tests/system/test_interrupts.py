"""SIGINT stops a long call promptly and leaves the estimator unchanged."""

import pickle
import signal
import threading
import time

import numpy as np
import pytest

from telm_owa import ELMClassifier, TELMOWAClassifier
from tests.support.problems import make_dataset
from tests.support.subprocesses import run_isolated

X, y, Y = make_dataset(200)


def assert_interruptible(model, call, delay):
    before, signal_times = pickle.dumps(model), []

    def send_sigint():
        signal_times.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    threading.Timer(delay, send_sigint).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    assert time.monotonic() - signal_times[0] < 0.5
    assert pickle.dumps(model) == before


def interrupt_long_calls():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    rows, labels, _ = make_dataset(1_000_000)
    model = TELMOWAClassifier(64, source_alpha=0.1).fit(X, y)
    expected = model.decision_function(X)
    for hidden, n_rows, delay in [(4096, len(rows), 0.5), (50_000, 4000, 0.7)]:
        model.set_params(hidden=hidden)
        assert_interruptible(model, lambda n=n_rows: model.fit(rows[:n], labels[:n]), delay)
    np.testing.assert_array_equal(model.decision_function(X), expected)

    streamed = ELMClassifier(4096).partial_fit(X, y, [0, 1, 2])
    assert_interruptible(streamed, lambda: streamed.partial_fit(rows, labels), 0.7)
    wide = TELMOWAClassifier(16_384, source_alpha=0.1).fit(X, y)
    assert_interruptible(wide, lambda: wide.predict(rows), 0.2)
    assert_interruptible(wide, lambda: wide.adapt(rows[:5000], labels[:5000]), 0.5)
    assert_interruptible(wide, lambda: wide.adapt(X, y, X_unlabeled=rows[:5000]), 0.5)


def test_sigint_stops_long_calls_and_keeps_model():
    run_isolated(interrupt_long_calls)
