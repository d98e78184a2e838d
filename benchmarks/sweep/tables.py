"""Formats the sweep's results as Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

from benchmarks.common.publish import format_number, format_table
from benchmarks.sweep.jobs import SIZES


def format_times(records: Sequence[Mapping[str, Any]]) -> str:
    rows = [
        (
            record["case"],
            record["size"],
            record["shape"],
            format_number(1e3 * record["telm_owa"]),
            format_number(1e3 * record["baseline"]),
            format_number(record["ratio"]),
        )
        for record in records
    ]
    header = ("Case", "Size", "N_S, N_T, d, L, C", "telm-owa, ms", "NumPy, ms", "Ratio")
    return format_table(header, rows)


def format_blocks(results: Mapping[str, Any]) -> dict[str, str]:
    """Return the block of docs/performance.md, which has only the ratios."""
    ratios: dict[str, dict[str, str]] = {}
    for record in results["cases"]:
        ratios.setdefault(record["case"], {})[record["size"]] = format_number(record["ratio"])
    sizes = [size for size in SIZES if size in next(iter(ratios.values()))]
    rows = [(case, *(by_size[size] for size in sizes)) for case, by_size in ratios.items()]
    caption = f"Seed {results['seed']}, on {results['setup']['Machine']}."
    return {"sweep": f"{caption}\n\n{format_table(('Case', *sizes), rows)}"}
