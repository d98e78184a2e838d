"""`to_onnx`, with the exported graphs run in onnxruntime."""

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from telm_owa import ELMClassifier, ELMRegressor, HiddenLayer, TELMOWAClassifier, load, to_onnx
from tests.support.estimators import ESTIMATOR_CLASSES, fit_supported_domains
from tests.support.markers import requires_onnxruntime
from tests.support.paths import DATA_DIRECTORY
from tests.support.problems import (
    make_classification_problem,
    make_problem_for,
    make_regression_problem,
)

PROBLEM = make_classification_problem()
CLASS_NAMES = np.array(["ant", "bée", "猫"])


def run_exported(model, X):
    import onnxruntime  # imported here, so that the module loads on Python 3.15

    exported = to_onnx(model)
    onnx.checker.check_model(exported, full_check=True)
    assert {node.domain for node in exported.graph.node} == {""}
    return onnxruntime.InferenceSession(exported.SerializeToString()).run(None, {"X": X})


def assert_export_matches(model, X):
    """Compare within the documented tolerances, and return the dtype of the graph's output."""
    X = X.astype(np.float32)
    actual, expected = run_exported(model, X), model.predict(X)
    if is_classifier(model):
        assert actual[0].tolist() == expected.tolist()
        assert_allclose(actual[1], model.predict_proba(X), rtol=0, atol=1e-3)
    else:
        assert actual[0].shape == expected.shape
        assert (np.abs(actual[0] - expected) <= 2e-4 * expected.std(axis=0)).all()
    return actual[-1].dtype


@requires_onnxruntime
@pytest.mark.parametrize("scaling", ["auto", "hellinger", "center", "standard", "l2", None])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu"])
@pytest.mark.parametrize("weights", ["orthogonal", "normal", "uniform", "given"])
def test_export_matches_predictions_for_every_layer_configuration(weights, activation, scaling):
    weight_parameters = (
        {"weights": PROBLEM.X_source[:70].T, "bias": PROBLEM.X_source[:70, 0]}
        if weights == "given"
        else {"weights": weights}
    )
    layer = HiddenLayer(
        70, activation=activation, scaling=scaling, random_state=0, **weight_parameters
    )
    rows = np.vstack([PROBLEM.X_test, np.zeros(8)])
    classifier = PROBLEM.fit(TELMOWAClassifier(layer), PROBLEM.X_test)
    assert assert_export_matches(classifier, rows) == np.float32
    assert_export_matches(
        ELMRegressor(layer).fit(PROBLEM.X_source, np.sin(PROBLEM.X_source[:, 0])), rows
    )


@requires_onnxruntime
@pytest.mark.parametrize("estimator_class", ESTIMATOR_CLASSES)
def test_export_matches_predictions_for_every_default_estimator(estimator_class):
    problem = make_problem_for(estimator_class())
    assert_export_matches(
        fit_supported_domains(estimator_class(random_state=0), problem), problem.X_test
    )


@requires_onnxruntime
def test_export_supports_streamed_model_wide_input_and_hidden_layer():
    assert_export_matches(
        ELMClassifier(32).partial_fit(PROBLEM.X_source, PROBLEM.y_source, [0, 1, 2]), PROBLEM.X_test
    )
    problem = make_classification_problem(n_features=700)
    assert_export_matches(
        ELMClassifier(40, random_state=0).fit(sparse.csr_array(problem.X_source), problem.y_source),
        problem.X_source,
    )
    layer, rows = HiddenLayer(50).fit(*PROBLEM.source), np.float32(PROBLEM.X_target)
    assert_allclose(run_exported(layer, rows)[0], layer.transform(rows), rtol=1e-4, atol=1e-4)


@requires_onnxruntime
@pytest.mark.parametrize(
    "labels",
    [
        CLASS_NAMES,
        CLASS_NAMES.astype(object),
        np.array([True, False, True]),
        np.int8([-1, 0, 5]),
        np.uint64([0, 2**63, 2**64 - 1]),
        np.float32([1, 2, 3]),
        np.array([1, 2, 3], ">i4"),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_export_supports_label_dtype(labels):
    assert_export_matches(
        ELMClassifier(32, random_state=0).fit(PROBLEM.X_source, labels[PROBLEM.y_source]),
        PROBLEM.X_test,
    )


@requires_onnxruntime
@pytest.mark.parametrize("dtype", [bool, np.int8, float])
def test_export_supports_multi_label_model(dtype):
    model = ELMClassifier(32, random_state=0).fit(
        PROBLEM.X_source, (PROBLEM.X_source[:, :3] > 0).astype(dtype)
    )
    assert_export_matches(model, PROBLEM.X_test)
    assert_array_equal(
        run_exported(model, np.float32(PROBLEM.X_target))[0],
        model.predict(PROBLEM.X_target),
        strict=True,
    )


@requires_onnxruntime
@pytest.mark.parametrize(
    ("parameters", "transform"),
    [({"alpha": 1e-9}, np.asarray), ({}, lambda y: y + 1e7), ({}, lambda y: 1e50 * y)],
    ids=["huge weights", "a large offset", "beyond float32"],
)
def test_export_uses_float64_when_float32_is_insufficient(parameters, transform):
    problem = make_regression_problem(300, n_features=2)
    model = ELMRegressor(200, precision="double", random_state=0, **parameters)
    model.fit(problem.X_source, transform(problem.y_source))
    assert assert_export_matches(model, problem.X_test) == np.float64


@requires_onnxruntime
def test_export_keeps_float32_for_features_with_offset():
    model = ELMClassifier(64, random_state=0).fit(PROBLEM.X_source + 1e4, PROBLEM.y_source)
    assert assert_export_matches(model, PROBLEM.X_test + 1e4) == np.float32


@pytest.mark.parametrize(
    ("make_model", "error", "message"),
    [
        (ELMClassifier, NotFittedError, "not fitted"),
        (lambda: make_pipeline(ELMClassifier(8)), TypeError, "got Pipeline"),
        (
            lambda: ELMClassifier(8).fit(PROBLEM.X_source + 1e9 * np.eye(8)[5], PROBLEM.y_source),
            ValueError,
            "column 5",
        ),
        (
            lambda: ELMClassifier(8).fit(PROBLEM.X_source, PROBLEM.y_source.astype("M8[D]")),
            ValueError,
            "no type for labels",
        ),
        (lambda: ELMClassifier().fit(sparse.eye(4, 300_000), [0, 1, 0, 1]), ValueError, "2 GiB"),
        (lambda: load(DATA_DIRECTORY / "format_1/classifier.npz"), ValueError, "adapt it again"),
    ],
)
def test_to_onnx_raises_error_for_unsupported_model(make_model, error, message):
    with pytest.raises(error, match=message):
        to_onnx(make_model())
