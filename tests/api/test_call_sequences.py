"""A stateful property test: predictions depend on the training data and parameters only."""

import copy
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from telm_owa import TELMOWARegressor, load, save
from tests.support.estimators import make_frozen_layer
from tests.support.problems import make_dataset
from tests.support.property_tests import make_seeded_settings

X, y, Y = make_dataset(9000)
LAYER = make_frozen_layer(X, 16)
FITTED_ATTRIBUTES = [name for name in dir(TELMOWARegressor) if name[0] != "_" and name[-1] == "_"]
PARAMETER_VALUES = st.sampled_from([0.01, 1.0, 100.0])
ROW_INDICES = st.builds(
    lambda first, count: np.arange(first, first + count) % len(X),
    st.integers(0, 8000),
    st.sampled_from([1, 40, 2500, 9000]),
)


class CallSequences(RuleBasedStateMachine):
    """Tracks the training rows and source_alpha, and compares with one `fit` on them."""

    def __init__(self):
        super().__init__()
        parameters = {
            "source_alpha": 1.0,
            "alpha": 1.0,
            "source_weight": 0.1,
            "alignment_weight": 1.0,
        }
        self.model = TELMOWARegressor(LAYER, precision="double", **parameters)
        self.source_indices = self.source_alpha = self.expected = None
        self.is_stream, self.previous_models = False, []

    def update_expected(self, target_indices=()):
        indices = np.concatenate([self.source_indices, target_indices]).astype(int)
        is_target = np.arange(len(indices)) >= len(self.source_indices)
        reference = clone(self.model).set_params(source_alpha=self.source_alpha)
        reference.fit(X[indices] + is_target[:, None], Y[indices], sample_domain=1 - 2 * is_target)
        self.expected = reference.predict(X[:20])

    def replace_model(self, model):
        self.previous_models.append((self.model, self.expected))
        self.model = model

    @rule(indices=ROW_INDICES)
    def fit(self, indices):
        self.model.fit(X[indices], Y[indices])
        self.source_indices = indices
        self.source_alpha = self.model.source_alpha
        self.is_stream = False
        self.update_expected()

    @precondition(lambda self: self.is_stream or self.expected is None)
    @rule(indices=ROW_INDICES)
    def partial_fit(self, indices):
        self.model.partial_fit(X[indices], Y[indices])
        self.source_indices = (
            np.concatenate([self.source_indices, indices]) if self.is_stream else indices
        )
        self.source_alpha, self.is_stream = self.model.source_alpha, True
        self.update_expected()

    @rule(name=st.sampled_from(["source_alpha", "alpha", "source_weight"]), value=PARAMETER_VALUES)
    def set_params(self, name, value):
        self.model.set_params(**{name: value})

    @rule(method=st.sampled_from(["fit", "partial_fit"]))
    def fit_invalid_data(self, method):
        with pytest.raises((ValueError, AttributeError)):
            getattr(self.model, method)(np.full((3, 6), np.nan), Y[:3])

    @rule(name=st.sampled_from(FITTED_ATTRIBUTES))
    def read_attribute(self, name):
        getattr(self.model, name, None)

    @rule(
        copy_function=st.sampled_from(
            [copy.copy, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
        )
    )
    def copy_model(self, copy_function):
        self.replace_model(copy_function(self.model))

    @precondition(lambda self: self.expected is not None)
    @rule(indices=ROW_INDICES)
    def adapt(self, indices):
        if self.model.source_alpha != self.source_alpha:
            with pytest.raises(ValueError, match="source_alpha changed"):
                self.model.adapt(X[indices[:50]] + 1, Y[indices[:50]])
            return
        self.replace_model(self.model.adapt(X[indices[:50]] + 1, Y[indices[:50]]))
        self.is_stream = False
        self.update_expected(indices[:50])

    @precondition(lambda self: self.expected is not None)
    @rule()
    def save_and_load(self):
        with tempfile.TemporaryDirectory() as directory:
            save(self.model, path := Path(directory, "model.npz"))
            self.replace_model(load(path))

    @rule()
    def predict(self):
        """A rule, not an invariant, so that a stream can stay unsolved for several steps."""
        for model, expected in [*self.previous_models, (self.model, self.expected)]:
            if expected is None:
                with pytest.raises(NotFittedError):
                    model.predict(X[:20])
            else:
                np.testing.assert_allclose(model.predict(X[:20]), expected, atol=1e-6)

    @invariant()
    def check_partial_fit_availability(self):
        assert hasattr(self.model, "partial_fit") == (self.is_stream or self.expected is None)

    def teardown(self):
        self.predict()


TestCallSequences = CallSequences.TestCase
TestCallSequences.settings = make_seeded_settings(max_examples=60, stateful_step_count=20)
