"""The implementations that are timed. Each worker process imports only the library that it runs."""

import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from statistics import median
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

import telm_owa
from benchmarks.common import native, numpy_baselines
from benchmarks.common.harness import Job
from benchmarks.common.workloads import (
    PARAMETERS,
    Problem,
    Shape,
    make_problem,
    prepare_stacked_fit,
)
from benchmarks.speed.peak_rate import measure_peak_rates

LIBRARY = "telm-owa"
DOUBLE = f"{LIBRARY}, double"
MIXED = f"{LIBRARY}, same W"
DEFAULT_WEIGHTS = f"{LIBRARY}, default weights"
NO_VNNI = f"{DEFAULT_WEIGHTS}, no VNNI"
ALL_DEFAULTS = f"{LIBRARY}, all defaults"
LIBRARY_FITS = (DOUBLE, MIXED, DEFAULT_WEIGHTS)

LITERAL = "literal NumPy"
TUNED_DTYPES = {"tuned f64": np.float64, "tuned f32": np.float32}
TUNED_F64, TUNED_F32 = TUNED_DTYPES

# These give the reference scores for the error column.
DEFAULT_WEIGHTS_REFERENCE = "default weights in double"
SOURCE_REFERENCE = "source ELM in double"


def make_classifier(name: str, problem: Problem) -> Any:
    n_hidden = len(problem.b)
    if name == ALL_DEFAULTS:
        return telm_owa.TELMOWAClassifier(n_hidden, random_state=0)
    if name in (DOUBLE, MIXED):  # exactly the model of the NumPy baselines
        layer = telm_owa.HiddenLayer(weights=problem.W, bias=problem.b, scaling=None)
        options = {"fit_intercept": False, "alignment": "paper"}
    else:
        layer, options = telm_owa.HiddenLayer(n_hidden, scaling="center"), {"random_state": 0}
    precision = "double" if name in (DOUBLE, DEFAULT_WEIGHTS_REFERENCE) else "mixed"
    return telm_owa.TELMOWAClassifier(layer, precision=precision, **PARAMETERS, **options)


def _make_library_job(name: str, shape: Shape) -> Job:
    problem = make_problem(shape)
    fit = prepare_stacked_fit(make_classifier(name, problem), problem)
    return Job(fit, lambda model: model.decision_function(problem.X_test))


def _make_job_without_vnni(shape: Shape) -> Job:
    native.disable_dot_product_instructions()  # each implementation has its own process
    return _make_library_job(DEFAULT_WEIGHTS, shape)


def _make_output_weights_job(problem: Problem, fit: Callable[[], NDArray]) -> Job:
    """Wrap a `fit` that returns output weights. The job's summary is the test scores."""
    return Job(fit, partial(numpy_baselines.compute_scores, problem.X_test, problem.W, problem.b))


def _make_numpy_job(fit: Callable[..., NDArray], dtype: type, shape: Shape) -> Job:
    problem = make_problem(shape, dtype)
    return _make_output_weights_job(
        problem, partial(fit, *problem.build_baseline_arguments(), **PARAMETERS)
    )


def _make_source_reference_job(shape: Shape) -> Job:
    problem = make_problem(shape)

    def fit() -> NDArray:
        H = numpy_baselines.compute_hidden(problem.X_source, problem.W, problem.b)
        Y = problem.encode_labels(problem.y_source)
        return numpy_baselines.solve_ridge(H, Y, PARAMETERS["source_alpha"])

    return _make_output_weights_job(problem, fit)


def _make_sklearn_job(dtype: type, shape: Shape) -> Job:
    from sklearn.linear_model import RidgeClassifier

    problem = make_problem(shape, dtype)
    model = RidgeClassifier(PARAMETERS["source_alpha"], fit_intercept=False, copy_X=False)

    def fit() -> NDArray:
        return model.fit(expit(problem.X_source @ problem.W + problem.b), problem.y_source).coef_.T

    return _make_output_weights_job(problem, fit)


def _make_hpelm_job(dtype: type, shape: Shape) -> Job:
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        from hpelm import ELM

    problem = make_problem(shape, dtype)
    Y = problem.encode_labels(problem.y_source)
    W, b = -problem.W, -problem.b  # hpelm's sigmoid is 1 / (1 + exp(+z))

    def fit() -> NDArray:
        model = ELM(len(W), shape.n_classes, precision=dtype, norm=PARAMETERS["source_alpha"])
        model.add_neurons(len(b), "sigm", W, b)
        model.train(problem.X_source, Y, "r")
        return model.nnet.get_B()

    return _make_output_weights_job(problem, fit)


def _make_torch_job(dtype: str, fp32_precision: str, shape: Shape) -> Job:
    import torch

    torch.backends.mkldnn.matmul.fp32_precision = fp32_precision
    problem = make_problem(shape, np.float32)
    arrays = problem.X_source, problem.encode_labels(problem.y_source), problem.W, problem.b
    X, Y, W, b = (torch.from_numpy(array).to(getattr(torch, dtype)) for array in arrays)

    def solve(G: Any, R: Any) -> Any:
        G, R = G.float(), R.float()
        G.diagonal().add_(PARAMETERS["source_alpha"])
        if dtype == "bfloat16":  # rounding makes G indefinite, so Cholesky would fail
            return torch.linalg.solve(G, R).bfloat16()
        return torch.cholesky_solve(R, torch.linalg.cholesky(G))

    def fit() -> NDArray:
        H = torch.addmm(b, X, W).sigmoid_()
        beta = solve(H.T @ H, H.T @ Y) if len(H) >= len(b) else H.T @ solve(H @ H.T, Y)
        return beta.float().numpy()

    return _make_output_weights_job(problem, fit)


_PEER_FITS_BY_MODULE = {
    "sklearn": {
        "scikit-learn f64": partial(_make_sklearn_job, np.float64),
        "scikit-learn f32": partial(_make_sklearn_job, np.float32),
    },
    "hpelm": {
        "hpelm f64": partial(_make_hpelm_job, np.float64),
        "hpelm f32": partial(_make_hpelm_job, np.float32),
    },
    "torch": {
        "PyTorch f32": partial(_make_torch_job, "float32", "ieee"),
        "PyTorch oneDNN": partial(_make_torch_job, "float32", "bf16"),
        "PyTorch bf16": partial(_make_torch_job, "bfloat16", "ieee"),
    },
}
SOURCE_ONLY_FITS = {
    name: make_job for fits in _PEER_FITS_BY_MODULE.values() for name, make_job in fits.items()
}
FITS: dict[str, Callable[[Shape], Job]] = {
    **{
        name: partial(_make_library_job, name)
        for name in (*LIBRARY_FITS, ALL_DEFAULTS, DEFAULT_WEIGHTS_REFERENCE)
    },
    **{
        name: partial(_make_numpy_job, numpy_baselines.fit_tuned, dtype)
        for name, dtype in TUNED_DTYPES.items()
    },
    NO_VNNI: _make_job_without_vnni,
    LITERAL: partial(_make_numpy_job, numpy_baselines.fit_literal, np.float64),
    SOURCE_REFERENCE: _make_source_reference_job,
    **SOURCE_ONLY_FITS,
}


def list_installed_peers() -> list[str]:
    return [
        name for module, fits in _PEER_FITS_BY_MODULE.items() if find_spec(module) for name in fits
    ]


def make_predict_job(name: str, shape: Shape, n_rows: int) -> Job:
    problem = make_problem(shape, TUNED_DTYPES.get(name, np.float64), n_rows)
    if name not in TUNED_DTYPES:
        model = prepare_stacked_fit(make_classifier(name, problem), problem)()
        return Job(partial(model.predict, problem.X_test))
    beta = numpy_baselines.fit_tuned(*problem.build_baseline_arguments(), **PARAMETERS)
    arguments = problem.X_test, problem.W, problem.b, beta
    return Job(lambda: numpy_baselines.compute_scores(*arguments).argmax(axis=1))


def make_profiled_job(name: str, shape: Shape) -> Job:
    """The job's summary has the median seconds of each phase, and the peak rates."""
    fit, profiles = FITS[name](shape).run, []

    def summarize(_: None) -> dict[str, Any]:
        return {
            "arithmetic": profiles[-1].arithmetic,
            "phases": {
                phase: median(profile.phase_seconds[phase] for profile in profiles)
                for phase in profiles[-1].phase_seconds
            },
            "peak_rates": measure_peak_rates(),
        }

    return Job(lambda: profiles.append(native.profile_fit(fit)), summarize)


def make_threaded_job(shape: Shape, n_threads: int) -> Job:
    problem = make_problem(shape)
    model = make_classifier(DEFAULT_WEIGHTS, problem).set_params(n_threads=n_threads)
    return Job(prepare_stacked_fit(model, problem))
