"""The measurements. Each suite returns its entry of the results file."""

import sys
from collections.abc import Mapping
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.common.harness import (
    THREAD_VARIABLES,
    JobFactory,
    Measurement,
    TimingConfig,
    WorkerPool,
)
from benchmarks.common.kernel_jobs import KERNELS, make_kernel_job
from benchmarks.common.machine import describe_setup
from benchmarks.common.native import supports_avx2
from benchmarks.common.workloads import SHAPES, WORKLOADS, Shape
from benchmarks.speed import implementations
from benchmarks.speed.default_calls import DEFAULT_CALLS, make_adapt_job
from benchmarks.speed.implementations import (
    ALL_DEFAULTS,
    DEFAULT_WEIGHTS,
    DEFAULT_WEIGHTS_REFERENCE,
    FITS,
    LIBRARY,
    LIBRARY_FITS,
    LITERAL,
    NO_VNNI,
    SOURCE_REFERENCE,
    TUNED_DTYPES,
    TUNED_F64,
)

type SecondsTable = dict[str, dict[str, float]]  # by case, then by implementation

MIN_SAMPLE_SECONDS = 0.04
PREDICT_ROW_COUNTS = (1, 10000)
AVX2_ENVIRONMENT = {
    "TELM_OWA_ISA": "avx2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


class Runner(NamedTuple):
    pool: WorkerPool
    workloads: list[str] | None  # overrides each suite's default workloads

    def resolve_shape(self, shape: Shape) -> Shape:
        return shape.shrink_sizes() if self.pool.quick else shape

    def select_shapes(self, *default_workloads: str) -> dict[str, Shape]:
        names = self.workloads or default_workloads
        return {name: self.resolve_shape(SHAPES[name]) for name in names}

    def measure_jobs(
        self,
        case: str,
        factories: Mapping[str, JobFactory],
        rounds: int = 7,
        budget_seconds: float = 3.0,
    ) -> dict[str, Measurement]:
        print(f"  {case}", file=sys.stderr)
        config = TimingConfig(rounds, MIN_SAMPLE_SECONDS, budget_seconds)
        return self.pool.measure_interleaved(factories, config)

    def measure_seconds(
        self, case: str, factories: Mapping[str, JobFactory], **timing: Any
    ) -> dict[str, float]:
        measurements = self.measure_jobs(case, factories, **timing)
        return {name: measurement.seconds for name, measurement in measurements.items()}


def _measure_fits(runner: Runner, names: tuple[str, ...]) -> SecondsTable:
    return {
        case: runner.measure_seconds(
            case,
            {name: partial(FITS[name], shape) for name in names},
            rounds=3 if shape.n_source > 5000 else 5,
            budget_seconds=np.inf,
        )
        for case, shape in runner.select_shapes(*SHAPES).items()
    }


def measure_fit(runner: Runner) -> SecondsTable:
    return _measure_fits(runner, (*LIBRARY_FITS, ALL_DEFAULTS, *TUNED_DTYPES))


def measure_adapt(runner: Runner) -> SecondsTable:
    shape = runner.resolve_shape(SHAPES["paper"])
    factories = {
        DEFAULT_WEIGHTS: partial(make_adapt_job, shape),
        TUNED_F64: partial(FITS[TUNED_F64], shape),
    }
    return {"paper": runner.measure_seconds("paper", factories)}


def measure_default_calls(runner: Runner) -> dict[str, float]:
    seconds = {}
    for case, (make_job, shape) in DEFAULT_CALLS.items():
        factories = {ALL_DEFAULTS: partial(make_job, runner.resolve_shape(shape))}
        seconds[case] = runner.measure_seconds(case, factories, rounds=5)[ALL_DEFAULTS]
    return seconds


def measure_predict(runner: Runner) -> SecondsTable:
    shape, seconds = runner.resolve_shape(SHAPES["paper"]), {}
    for n_rows in PREDICT_ROW_COUNTS:
        case = f"{n_rows:,} row(s)"
        factories = {
            name: partial(implementations.make_predict_job, name, shape, n_rows)
            for name in (DEFAULT_WEIGHTS, *TUNED_DTYPES)
        }
        seconds[case] = runner.measure_seconds(case, factories)
    return seconds


def measure_kernels(runner: Runner) -> SecondsTable:
    shapes, seconds = runner.select_shapes("paper", "like-wide"), {}
    for (workload, shape), kernel in product(shapes.items(), KERNELS):
        case = f"{kernel}, {workload}"
        seconds[case] = {}
        for baseline, dtype in TUNED_DTYPES.items():
            factories = {
                name: partial(make_kernel_job, kernel, dtype, shape, is_baseline=name == baseline)
                for name in (DEFAULT_WEIGHTS, baseline)
            }
            times = runner.measure_seconds(f"{case}, {baseline}", factories, rounds=5)
            seconds[case][baseline.replace("tuned", LIBRARY)] = times[DEFAULT_WEIGHTS]
            seconds[case][baseline] = times[baseline]
    return seconds


def _compute_test_scores(name: str, shape: Shape) -> NDArray:
    job = FITS[name](shape)
    return job.summarize(job.run())


def _compute_relative_error(scores: NDArray, reference: NDArray) -> float:
    return float(np.abs(scores - reference).max() / np.abs(reference).max())


def measure_peers(runner: Runner) -> dict[str, dict[str, dict[str, float]]]:
    reference_names = (
        dict.fromkeys((*LIBRARY_FITS, *TUNED_DTYPES, LITERAL), TUNED_F64)
        | {DEFAULT_WEIGHTS: DEFAULT_WEIGHTS_REFERENCE}
        | dict.fromkeys(implementations.list_installed_peers(), SOURCE_REFERENCE)
    )
    results = {}
    for case, shape in runner.select_shapes(*WORKLOADS).items():
        factories = {name: partial(FITS[name], shape) for name in reference_names}
        measurements = memory_measurements = runner.measure_jobs(case, factories, rounds=3)
        reference_scores = {TUNED_F64: measurements[TUNED_F64].summary} | {
            name: runner.pool.submit(DEFAULT_WEIGHTS, _compute_test_scores, name, shape).result()
            for name in (DEFAULT_WEIGHTS_REFERENCE, SOURCE_REFERENCE)
        }
        if not runner.pool.quick:  # a process that caches freed memory would understate its peak
            with WorkerPool(cache_freed_memory=False) as pool:
                config = TimingConfig(1, MIN_SAMPLE_SECONDS)
                memory_measurements = pool.measure_interleaved(factories, config)
        results[case] = {
            name: {
                "seconds": measurement.seconds,
                "samples": measurement.sample_count,
                "megabytes": memory_measurements[name].megabytes,
                "error": _compute_relative_error(
                    measurement.summary, reference_scores[reference_names[name]]
                ),
            }
            for name, measurement in measurements.items()
        }
    return results


def measure_avx2(runner: Runner) -> dict[str, Any]:
    if not supports_avx2():
        return {}
    with WorkerPool(AVX2_ENVIRONMENT, quick=runner.pool.quick) as pool:
        names = (DEFAULT_WEIGHTS, NO_VNNI, *TUNED_DTYPES)
        seconds = _measure_fits(runner._replace(pool=pool), names)
        return {"setup": pool.submit(TUNED_F64, describe_setup).result(), "seconds": seconds}


def measure_phases(runner: Runner) -> list[dict[str, Any]]:
    records = []
    for case, shape in runner.select_shapes("paper", "wide", "tall").items():
        factories = {
            name: partial(implementations.make_profiled_job, name, shape) for name in LIBRARY_FITS
        }
        measurements = runner.measure_jobs(case, factories, rounds=3, budget_seconds=2)
        records += [
            {"workload": case, "shape": shape, "implementation": name} | measurement.summary
            for name, measurement in measurements.items()
        ]
    return records


def measure_threads(runner: Runner) -> SecondsTable:
    seconds = {}
    with WorkerPool(dict.fromkeys(THREAD_VARIABLES, "2"), quick=runner.pool.quick) as pool:
        runner = runner._replace(pool=pool)
        for case, shape in runner.select_shapes("paper", "wide", "tall").items():
            factories = {
                str(n_threads): partial(implementations.make_threaded_job, shape, n_threads)
                for n_threads in (1, 2)
            }
            seconds[case] = runner.measure_seconds(case, factories, budget_seconds=4)
    return seconds


SUITES = {
    "fit": measure_fit,
    "adapt": measure_adapt,
    "defaults": measure_default_calls,
    "predict": measure_predict,
    "kernels": measure_kernels,
    "peers": measure_peers,
    "avx2": measure_avx2,
    "phases": measure_phases,
    "threads": measure_threads,
}
