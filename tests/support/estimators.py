"""Constructing, fitting and evaluating any of the package's estimators."""

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.utils.validation import has_fit_parameter

import telm_owa
from telm_owa import HiddenLayer, TELMOWAClassifier

ESTIMATOR_CLASSES = [
    getattr(telm_owa, name)
    for name in telm_owa.__all__
    if name.endswith(("Classifier", "Regressor"))
]

# Each sets all four TELM-OWA hyperparameters, so that none is searched for.
FIXED_PARAMETERS = {
    "source_alpha": 0.5,
    "alpha": 0.3,
    "source_weight": 0.2,
    "alignment_weight": 2.0,
}
WEAK_SOURCE_PARAMETERS = {
    "source_alpha": 0.1,
    "alpha": 0.1,
    "source_weight": 0.01,
    "alignment_weight": 1.0,
}


def list_auto_parameters(estimator_class):
    """Return the names of the numeric hyperparameters that accept "auto"."""
    return [
        name
        for name in estimator_class().get_params()
        if name.endswith(("alpha", "_weight")) and name != "class_weight"
    ]


def make_classifier(hidden, **parameters):
    return TELMOWAClassifier(hidden, random_state=0, **parameters)


def make_frozen_layer(X, n_hidden=48):
    return FrozenEstimator(HiddenLayer(n_hidden, random_state=0).fit(X))


def fit_supported_domains(model, problem, **fit_parameters):
    """Fit on both domains if `model.fit` takes `sample_domain`, and otherwise on the source."""
    if has_fit_parameter(model, "sample_domain"):
        return problem.fit(model, **fit_parameters)
    return model.fit(*problem.source, **fit_parameters)


def fit_in_chunks(model, X, y, chunk_size, classes=None, sample_weight=None):
    for start in range(0, len(y), chunk_size):
        rows = slice(start, start + chunk_size)
        chunk_weight = None if sample_weight is None else sample_weight[rows]
        model.partial_fit(X[rows], y[rows], classes, sample_weight=chunk_weight)
    return model


def compute_scores(model, X):
    """Return the real-valued output of a classifier, a regressor or a hidden layer."""
    method_names = ("decision_function", "predict", "transform")
    return next(getattr(model, name) for name in method_names if hasattr(model, name))(X)


def compute_recall(model, problem, label):
    return np.mean(model.predict(problem.X_test[problem.y_test == label]) == label)
