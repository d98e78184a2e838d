"""Times implementations in interleaved rounds, each in its own worker process."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ProcessPoolExecutor, wait
from multiprocessing import get_context
from statistics import median
from time import perf_counter, process_time, sleep
from typing import Any, NamedTuple, Self
from unittest.mock import patch

import psutil

from benchmarks.common.native import get_build_info

# If inherited, these variables would restrict an implementation to slower kernels.
CPU_OVERRIDE_VARIABLES = (
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "NPY_DISABLE_CPU_FEATURES",
    "TELM_OWA_ISA",
)
THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
# The library caches freed blocks for the next fit. These settings make glibc do the same for NumPy,
# whose time page faults can double on a virtual machine.
MALLOC_CACHE_SETTINGS = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
MAX_WARMUP_SECONDS = 1.0  # a slower first call is kept as a sample


class Job(NamedTuple):
    run: Callable[[], Any]
    summarize: Callable[[Any], Any] = lambda _: None  # takes the result of `run`; not timed


type JobFactory = Callable[[], Job]  # must be picklable


class TimingConfig(NamedTuple):
    rounds: int
    min_sample_seconds: float  # a shorter call is repeated within one sample
    budget_seconds: float = float("inf")  # sampling stops once a job's samples sum to this


class Measurement(NamedTuple):
    seconds: float
    sample_count: int
    megabytes: float  # growth of the resident set in the first sample; needs a new process
    summary: Any


# The state of a worker process.
_jobs: dict[str, Job] = {}
_results: dict[str, Any] = {}


def get_unrestricted_environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in CPU_OVERRIDE_VARIABLES}


def _wait_until_idle() -> None:
    """BLAS and OpenMP threads spin after a call, which would slow the next implementation."""
    for _ in range(100):
        start = process_time()
        sleep(0.01)
        if process_time() - start < 0.001:
            return


def _call_and_wait_until_idle(function: Callable[..., Any], *arguments: Any) -> Any:
    result = function(*arguments)
    _wait_until_idle()
    return result


def _load_job(name: str, make_job: JobFactory) -> None:
    _jobs[name] = make_job()


def _measure_sample(name: str, min_seconds: float) -> float:
    run, seconds, deadline = _jobs[name].run, [], perf_counter() + min_seconds
    while not seconds or perf_counter() < deadline:
        _results[name] = None  # frees the previous result outside the timed region
        start = perf_counter()
        _results[name] = run()
        seconds.append(perf_counter() - start)
    return median(seconds)


def _finish_job(name: str) -> Any:
    return _jobs.pop(name).summarize(_results.pop(name))


class WorkerPool:
    """Named worker processes with one environment and thread count, reused between measurements.

    With `quick`, a smoke test, all jobs share one process and take one sample of one call.
    """

    def __init__(
        self,
        environment: Mapping[str, str] | None = None,
        *,
        quick: bool = False,
        cache_freed_memory: bool = True,
    ):
        self.quick = quick
        thread_count = 1 if quick else get_build_info().thread_count
        self._environment = (
            get_unrestricted_environment()
            | dict.fromkeys(THREAD_VARIABLES, str(thread_count))
            | (MALLOC_CACHE_SETTINGS if cache_freed_memory else {})
            | dict(environment or {})
        )
        self._executors: dict[str, ProcessPoolExecutor] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for executor in self._executors.values():
            executor.shutdown(cancel_futures=True)

    def submit(self, worker: str, function: Callable[..., Any], *arguments: Any) -> Future:
        call = (function, *arguments)
        if self.quick:
            worker = ""
        else:
            call = (_call_and_wait_until_idle, *call)
        if worker in self._executors:
            return self._executors[worker].submit(*call)
        # The first submission spawns the process, which inherits os.environ.
        with patch.dict(os.environ, self._environment, clear=True):
            self._executors[worker] = ProcessPoolExecutor(1, get_context("spawn"))
            return self._executors[worker].submit(*call)

    def _measure_first_sample(self, name: str, min_seconds: float) -> tuple[float, float]:
        """Return seconds and megabytes. The parent polls memory, since a job may hold the GIL."""
        process = psutil.Process(self.submit(name, os.getpid).result())
        initial_rss = peak_rss = process.memory_info().rss
        future = self.submit(name, _measure_sample, name, min_seconds)
        while not future.done():
            wait([future], timeout=0.004)
            peak_rss = max(peak_rss, process.memory_info().rss)
        return future.result(), (peak_rss - initial_rss) / 1e6

    def measure_interleaved(
        self, factories: Mapping[str, JobFactory], config: TimingConfig
    ) -> dict[str, Measurement]:
        if self.quick:
            config = TimingConfig(rounds=1, min_sample_seconds=0)
        for future in [self.submit(name, _load_job, name, factories[name]) for name in factories]:
            future.result()
        samples, megabytes = {}, {}
        for name in factories:
            seconds, megabytes[name] = self._measure_first_sample(name, config.min_sample_seconds)
            samples[name] = [seconds] if seconds > MAX_WARMUP_SECONDS else []
        for _ in range(config.rounds):
            for name, times in samples.items():
                if len(times) < config.rounds and sum(times) < config.budget_seconds:
                    future = self.submit(name, _measure_sample, name, config.min_sample_seconds)
                    times.append(future.result())
        return {
            name: Measurement(
                median(times),
                len(times),
                megabytes[name],
                self.submit(name, _finish_job, name).result(),
            )
            for name, times in samples.items()
        }
