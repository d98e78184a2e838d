"""pytest-benchmark cases, to compare two builds: `pytest benchmarks --benchmark-autosave`.

They share one process, so they time only the library. `benchmarks.speed` compares it with others.
"""

import numpy as np
import pytest

from benchmarks.common.kernel_jobs import KERNELS, make_kernel_job
from benchmarks.common.workloads import WORKLOADS
from benchmarks.speed.default_calls import DEFAULT_CALLS
from benchmarks.speed.implementations import (
    ALL_DEFAULTS,
    DEFAULT_WEIGHTS,
    FITS,
    LIBRARY_FITS,
    make_predict_job,
)

PAPER_SHAPE = WORKLOADS["paper"]


@pytest.mark.parametrize("workload", WORKLOADS)
@pytest.mark.parametrize("implementation", [*LIBRARY_FITS, ALL_DEFAULTS])
def test_fit(benchmark, implementation, workload):
    benchmark.group = f"fit, {workload}"
    benchmark(FITS[implementation](WORKLOADS[workload]).run)


@pytest.mark.parametrize("call", DEFAULT_CALLS)
def test_default_call(benchmark, call):
    make_job, shape = DEFAULT_CALLS[call]
    benchmark.group = call
    benchmark(make_job(shape).run)


@pytest.mark.parametrize("n_rows", [1, 10000])
def test_predict(benchmark, n_rows):
    benchmark(make_predict_job(DEFAULT_WEIGHTS, PAPER_SHAPE, n_rows).run)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("kernel", KERNELS)
def test_kernel(benchmark, kernel, dtype):
    benchmark.group = kernel
    benchmark(make_kernel_job(kernel, dtype, PAPER_SHAPE, is_baseline=False).run)
