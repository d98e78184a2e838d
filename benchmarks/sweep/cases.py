"""Every public entry point, paired with its NumPy and SciPy baseline."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import telm_owa
from benchmarks.common.numpy_baselines import SourceStatistics
from benchmarks.common.workloads import PARAMETERS, Problem, prepare_stacked_fit
from benchmarks.sweep import baselines
from benchmarks.sweep.baselines import TimedCall
from telm_owa import ELMClassifier, TELMOWAClassifier, TELMOWARegressor

type CallFactory = Callable[[Problem], TimedCall]  # does untimed setup, returns the call to time


class Case(NamedTuple):
    prepare_library: CallFactory
    prepare_baseline: CallFactory
    convert_problem: Callable[[Problem], Problem] = lambda problem: problem
    n_classes: int | None = None
    uses_text: bool = False


def _make_model(
    problem: Problem, estimator_class: type = TELMOWAClassifier, **parameters: float
) -> Any:
    layer = telm_owa.HiddenLayer(len(problem.b), scaling="center")
    return estimator_class(layer, random_state=0, **(parameters or PARAMETERS))


def _make_default_model(problem: Problem) -> Any:
    return TELMOWAClassifier(len(problem.b), random_state=0)


def _prepare_fit(problem: Problem, estimator_class: type = TELMOWAClassifier) -> TimedCall:
    return prepare_stacked_fit(_make_model(problem, estimator_class), problem)


def _prepare_fit_and_adapt(problem: Problem) -> TimedCall:
    """Fit in two steps, since stacking would change the input layout under test."""
    return lambda: _make_model(problem).fit(*problem.source).adapt(*problem.target)


def _prepare_weighted_fit(problem: Problem) -> TimedCall:
    model = _make_model(problem, ELMClassifier, alpha=1.0)
    return partial(model.fit, *problem.source, sample_weight=baselines.make_sample_weight(problem))


def _prepare_related_fit(
    estimator_class: type, parameter_names: tuple[str, ...], problem: Problem
) -> TimedCall:
    model = _make_model(problem, estimator_class, **dict.fromkeys(parameter_names, 1.0))
    return prepare_stacked_fit(model, problem, unlabeled=problem.X_test)


def _prepare_stream(problem: Problem) -> TimedCall:
    def fit() -> NDArray:
        model = _make_model(problem, ELMClassifier, alpha=1.0)
        for X, y in baselines.split_batches(problem):
            model.partial_fit(X, y, classes=np.unique(problem.y_source))
        return model.predict(problem.X_target[:1])  # triggers the deferred solve

    return fit


def _prepare_adapt(problem: Problem, **options: NDArray) -> TimedCall:
    return partial(_make_model(problem).fit(*problem.source).adapt, *problem.target, **options)


def _prepare_default_source_method(method: str, problem: Problem, **options: int) -> TimedCall:
    source = _make_default_model(problem).fit(*problem.source)
    return partial(getattr(source, method), problem.X_test, **options)


def _prepare_pipeline(problem: Problem) -> TimedCall:
    pipeline = make_pipeline(StandardScaler(), _make_model(problem)).fit(*problem.source)
    return partial(telm_owa.adapt, pipeline, *problem.target)


def _prepare_pipeline_baseline(problem: Problem) -> TimedCall:
    scaler, source = StandardScaler().fit(problem.X_source), baselines.fit_source(problem)
    return lambda: baselines.adapt_supervised(
        problem._replace(X_target=scaler.transform(problem.X_target)), source
    )


def _prepare_prediction(method: str, problem: Problem) -> TimedCall:
    return partial(getattr(_prepare_fit(problem)(), method), problem.X_test)


def _prepare_predict_with_std(problem: Problem) -> TimedCall:
    model = _prepare_fit(problem, TELMOWARegressor)()
    return partial(model.predict, problem.X_test, return_std=True)


def _prepare_transform(problem: Problem) -> TimedCall:
    return partial(_make_model(problem).hidden.fit(problem.X_source).transform, problem.X_source)


def _prepare_round_trip(problem: Problem) -> TimedCall:
    model = _prepare_fit(problem)()

    def save_and_load() -> Any:
        with TemporaryDirectory() as directory:
            telm_owa.save(model, Path(directory, "model"))
            return telm_owa.load(Path(directory, "model"))

    return save_and_load


def _bind_problem(function: Callable[[Problem], Any]) -> CallFactory:
    """Time all of `function(problem)`."""
    return lambda problem: partial(function, problem)


def _bind_fitted_source(function: Callable[[Problem, SourceStatistics], Any]) -> CallFactory:
    """Time `function(problem, source)`, but not the source fit."""
    return lambda problem: partial(function, problem, baselines.fit_source(problem))


def _convert_features(convert: Callable[[NDArray], Any], problem: Problem) -> Problem:
    fields = ("X_source", "X_target", "X_test")
    return problem._replace(**{field: convert(getattr(problem, field)) for field in fields})


def _convert_y(convert: Callable[[NDArray], NDArray], problem: Problem) -> Problem:
    return problem._replace(y_source=convert(problem.y_source), y_target=convert(problem.y_target))


def _convert_to_float32(problem: Problem) -> Problem:
    return Problem._make(
        array.astype(np.float32) if array.dtype.kind == "f" else array for array in problem
    )


def _convert_to_frame(X: NDArray) -> Any:
    import pandas as pd

    return pd.DataFrame(X).add_prefix("x")


def _shift_test_rows(problem: Problem) -> Problem:
    """Add a drift that the drift test is certain to detect."""
    return problem._replace(X_test=problem.X_test + problem.X_source.std())


_convert_to_regression = partial(_convert_y, np.sin)
_FIT = Case(_prepare_fit, _bind_problem(baselines.fit_both_domains))
_TWO_STEP_FIT = _FIT._replace(prepare_library=_prepare_fit_and_adapt)
_ADAPT = Case(_prepare_adapt, _bind_fitted_source(baselines.adapt_supervised))
_PREDICT = Case(
    partial(_prepare_prediction, "predict"),
    partial(baselines.prepare_scoring, partial(np.argmax, axis=1)),
)
CASES = {
    "fit": _FIT,
    "fit, search": Case(
        lambda problem: prepare_stacked_fit(_make_default_model(problem), problem),
        _bind_problem(baselines.fit_with_search),
    ),
    "fit, regression": _FIT._replace(
        prepare_library=partial(_prepare_fit, estimator_class=TELMOWARegressor),
        convert_problem=_convert_to_regression,
    ),
    "fit, float32": _FIT._replace(convert_problem=_convert_to_float32),
    "fit, Fortran order": _TWO_STEP_FIT._replace(
        convert_problem=partial(_convert_features, np.asfortranarray)
    ),
    "fit, data frame": _TWO_STEP_FIT._replace(
        convert_problem=partial(_convert_features, _convert_to_frame)
    ),
    "fit, string labels": _FIT._replace(
        convert_problem=partial(_convert_y, lambda y: y.astype(str))
    ),
    "fit, 2 classes": _FIT._replace(n_classes=2),
    "fit, 200 classes": _FIT._replace(n_classes=200),
    "fit, sparse text": _FIT._replace(uses_text=True),
    "ELM fit, weights": Case(_prepare_weighted_fit, _bind_problem(baselines.fit_weighted_ridge)),
    "partial_fit": Case(_prepare_stream, _bind_problem(baselines.fit_stream)),
    "adapt": _ADAPT,
    "adapt, 200 classes": _ADAPT._replace(n_classes=200),
    "adapt, pipeline": Case(_prepare_pipeline, _prepare_pipeline_baseline),
    "adapt, unlabeled rows": Case(
        lambda problem: _prepare_adapt(problem, X_unlabeled=problem.X_test),
        _bind_fitted_source(baselines.adapt_semi_supervised),
    ),
    "adapt, no labels": Case(
        partial(_prepare_default_source_method, "adapt"),
        _bind_fitted_source(baselines.adapt_unsupervised),
        _shift_test_rows,
    ),
    "suggest": Case(
        partial(_prepare_default_source_method, "suggest", n=baselines.SUGGESTION_COUNT),
        _bind_problem(baselines.suggest_rows),
    ),
    "DAELM-S": Case(
        partial(_prepare_related_fit, telm_owa.DAELMSClassifier, ("alpha", "source_weight")),
        _bind_problem(baselines.fit_daelm_s),
    ),
    "DAELM-T": Case(
        partial(
            _prepare_related_fit,
            telm_owa.DAELMTClassifier,
            ("source_alpha", "alpha", "unlabeled_weight"),
        ),
        _bind_problem(baselines.fit_daelm_t),
    ),
    "SS-ELM": Case(
        partial(_prepare_related_fit, telm_owa.SSELMClassifier, ("alpha", "graph_weight")),
        _bind_problem(baselines.fit_ss_elm),
    ),
    "predict": _PREDICT,
    "predict, sparse text": _PREDICT._replace(uses_text=True),
    "predict, return_std": Case(
        _prepare_predict_with_std, baselines.prepare_predict_with_std, _convert_to_regression
    ),
    "predict_proba": Case(
        partial(_prepare_prediction, "predict_proba"),
        partial(baselines.prepare_scoring, partial(softmax, axis=1)),
    ),
    "decision_function": Case(
        partial(_prepare_prediction, "decision_function"),
        partial(baselines.prepare_scoring, np.asarray),
    ),
    "transform": Case(
        _prepare_transform,
        lambda problem: partial(baselines.compute_hidden, problem, problem.X_source),
    ),
    "stack_domains": Case(
        lambda problem: partial(
            telm_owa.stack_domains, source=problem.source, target=problem.target
        ),
        _bind_problem(baselines.stack_domains),
    ),
    "save and load": Case(_prepare_round_trip, baselines.prepare_round_trip),
    "to_onnx": Case(
        lambda problem: partial(telm_owa.to_onnx, _prepare_fit(problem)()),
        baselines.prepare_onnx_export,
    ),
}
