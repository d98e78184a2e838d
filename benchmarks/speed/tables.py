"""Formats the results as the Markdown blocks of docs/performance.md."""

from collections.abc import Mapping, Sequence
from statistics import geometric_mean
from typing import Any

from benchmarks.common.publish import format_number, format_setup, format_table
from benchmarks.common.workloads import Shape
from benchmarks.speed.implementations import DEFAULT_WEIGHTS, LIBRARY, SOURCE_ONLY_FITS, TUNED_F64
from benchmarks.speed.suites import SecondsTable
from benchmarks.speed.targets import AVX2_TARGETS, TARGETS, SpeedTarget

PHASES = ("hidden", "gram", "cholesky", "refine")


def format_label(name: str) -> str:
    return f"{name} †" if name in SOURCE_ONLY_FITS else name


def _format_milliseconds(seconds: float) -> str:
    return format_number(1000 * seconds)


def _format_ratios(results: Mapping[str, Any], targets: Sequence[SpeedTarget] = TARGETS) -> str:
    rows = []
    for target in targets:
        if ratios := target.compute_ratios(results):
            worst_case = min(ratios, key=ratios.__getitem__)
            rows.append(
                (
                    target.operation,
                    target.baseline,
                    f"**{format_number(geometric_mean(ratios.values()))}**",
                    f"{format_number(ratios[worst_case])} ({worst_case})",
                )
            )
    header = ("Operation", "Baseline", "Mean ratio", "Worst ratio")
    return format_table(header, rows) if rows else ""


def _format_times(suite: str, seconds: SecondsTable) -> str:
    """Each cell has milliseconds and, for the library, the ratio to each of its baselines."""

    def format_cell(times: dict[str, float], name: str) -> str:
        ratios = ", ".join(
            f"{format_number(times[target.baseline] / times[name])}×"
            for target in TARGETS + AVX2_TARGETS
            if (target.suite, target.implementation) == (suite, name)
        )
        return _format_milliseconds(times[name]) + (f" ({ratios})" if ratios else "")

    titles = names = list(next(iter(seconds.values())))
    if suite not in ("fit", "avx2"):  # the other suites time one configuration of the library
        titles = [name.replace(DEFAULT_WEIGHTS, LIBRARY) for name in names]
    rows = [
        (case, *(format_cell(times, name) for name in names)) for case, times in seconds.items()
    ]
    return format_table((f"{suite}, ms", *titles), rows)


def _format_peers(results: Mapping[str, Any]) -> str:
    def format_cell(name: str, record: dict[str, float]) -> str:
        error = "–" if name == TUNED_F64 else f"{record['error']:.0e}"
        return f"{_format_milliseconds(record['seconds'])} / {record['megabytes']:,.0f} / {error}"

    rows = [
        (format_label(name), *(format_cell(name, records[name]) for records in results.values()))
        for name in next(iter(results.values()))
    ]
    return format_table(("ms / MB / error", *results), rows)


def _format_avx2(results: Mapping[str, Any]) -> str:
    sections = [
        format_setup({name: results["setup"][name] for name in (LIBRARY, "BLAS")}),
        _format_ratios({"avx2": results}, AVX2_TARGETS),
        _format_times("avx2", results["seconds"]),
    ]
    return "\n\n".join(sections)


def _format_phase_row(record: Mapping[str, Any]) -> tuple[str, ...]:
    shape, seconds, arithmetic = Shape(*record["shape"]), record["phases"], record["arithmetic"]
    gram_size, depth = sorted((shape.n_source, shape.n_hidden))
    float_type = "double" if arithmetic == "double" else "float"
    operations = {"gram": (gram_size * gram_size * depth, arithmetic)}
    if arithmetic != "int8":  # the factorization of an int8 Gram matrix mixes float and integers
        operations["cholesky"] = (gram_size**3 / 3, float_type)
    if record["implementation"] != DEFAULT_WEIGHTS:  # orthogonal weights need no matrix product
        n_rows = shape.n_source + shape.n_target
        operations["hidden"] = (2 * n_rows * shape.n_features * shape.n_hidden, float_type)

    def format_cell(phase: str) -> str:
        count, phase_arithmetic = operations.get(phase, (0, float_type))
        peak_count = seconds[phase] * record["peak_rates"][phase_arithmetic]
        utilization = f" ({count / peak_count:.0%})" if count and peak_count else ""
        return _format_milliseconds(seconds[phase]) + utilization

    return (
        record["workload"],
        record["implementation"],
        f"{arithmetic}, {record['peak_rates'][arithmetic] / 1e9:.0f}",
        *map(format_cell, (*PHASES, "total")),
        f"{1 - seconds['parallel'] / seconds['total']:.0%}",
    )


def _format_phases(records: list[dict[str, Any]]) -> str:
    header = ("Workload", "Fit", "Gram type, peak Gop/s", *PHASES, "total", "serial")
    return format_table(header, map(_format_phase_row, records))


def _format_threads(seconds: SecondsTable) -> str:
    rows = [
        (case, *map(_format_milliseconds, times.values()), f"{times['1'] / times['2']:.2f}×")
        for case, times in seconds.items()
    ]
    return format_table(("Workload", "1 thread, ms", "2 threads, ms", "Speedup"), rows)


def _format_default_calls(seconds: Mapping[str, float]) -> str:
    rows = [(case, _format_milliseconds(time)) for case, time in seconds.items()]
    return format_table(("Call", "ms"), rows)


_FORMATTERS = {
    "peers": _format_peers,
    "avx2": _format_avx2,
    "phases": _format_phases,
    "threads": _format_threads,
    "defaults": _format_default_calls,
}


def format_blocks(results: Mapping[str, Any]) -> dict[str, str]:
    """Return the blocks that `results` has measurements for."""
    ratio_suites = dict.fromkeys(target.suite for target in TARGETS if target.suite in results)
    shapes = [(name, Shape(*sizes)) for name, sizes in results["shapes"].items()]
    blocks = {
        "setup": format_setup(results["setup"]),
        "workloads": format_table(("Workload", "N_S, N_T, d, L, C"), shapes),
        **{
            suite: formatter(results[suite])
            for suite, formatter in _FORMATTERS.items()
            if results.get(suite)
        },
        "times": "\n\n".join(_format_times(suite, results[suite]) for suite in ratio_suites),
        "ratios": _format_ratios(results),
    }
    return {name: block for name, block in blocks.items() if block}
