"""Formats the results as the Markdown block of docs/scale.md."""

from collections.abc import Mapping
from typing import Any

from benchmarks.common.publish import format_number, format_setup, format_table
from benchmarks.scale.implementations import STREAM

HEADER = (
    "Rows",
    "Implementation",
    "Seconds",
    "µs per row",
    f"Time ÷ {STREAM}'s",
    "Peak MB",
    "Accuracy",
)


def format_blocks(results: Mapping[str, Any]) -> dict[str, str]:
    runs = results["runs"]
    stream_seconds = {
        run["rows"]: run["seconds"] for run in runs if run["implementation"] == STREAM
    }
    rows = [
        (
            f"{run['rows']:,}",
            run["implementation"],
            format_number(run["seconds"]),
            format_number(1e6 * run["seconds"] / run["rows"]),
            f"{run['seconds'] / stream_seconds[run['rows']]:.2f}",
            format_number(run["peak_bytes"] / 1e6),
            f"{run['accuracy']:.2%}",
        )
        for run in runs
    ]
    return {"scale": f"{format_table(HEADER, rows)}\n\n{format_setup(results['setup'])}"}
