"""The only module of the benchmarks that uses the library's private interface."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any, NamedTuple
from unittest.mock import patch

from telm_owa import _cpu, _native
from telm_owa._model.output_layer import OutputLayer


class BuildInfo(NamedTuple):
    instruction_set: str
    eigen_version: str
    compiler: str
    thread_count: int


class FitProfile(NamedTuple):
    arithmetic: str  # of the Gram matrix: "double", "float", "int12" or "int8"
    phase_seconds: dict[str, float]  # "total", "parallel" and each phase of the solver


def get_build_info() -> BuildInfo:
    core = _native.core
    return BuildInfo(
        _native.INSTRUCTION_SET, core.EIGEN_VERSION, core.COMPILER, core.get_default_thread_count()
    )


def supports_avx2() -> bool:
    return _cpu.get_best_instruction_set() != "baseline"


def disable_dot_product_instructions() -> None:
    """Turn off VNNI, or Arm's dot product, for the rest of this process."""
    _native.core.execution_options.allow_dot_products = False


def profile_fit(fit: Callable[[], object]) -> FitProfile:
    with record_solver_summaries() as summaries:
        _native.core.take_phase_seconds()  # reading the timers resets them
        start = perf_counter()
        fit()
        phase_seconds = {"total": perf_counter() - start} | _native.core.take_phase_seconds()
    return FitProfile(get_solver_arithmetic(summaries[0]), phase_seconds)


@contextmanager
def record_solver_summaries() -> Iterator[list[Any]]:
    """Collect the SolverSummary of each fit in the block. A source fit precedes its adaptation."""
    summaries, from_native = [], OutputLayer.from_native

    def record_summary(native: Any, *arguments: Any) -> OutputLayer:
        summaries.append(native.solver_summary)
        return from_native(native, *arguments)

    with patch.object(OutputLayer, "from_native", record_summary):
        yield summaries


def get_solver_arithmetic(summary: Any) -> str:
    return summary.gram_arithmetic if summary.termination == "converged" else "double"
