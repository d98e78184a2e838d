"""Formats the results as the Markdown blocks of docs/accuracy.md."""

from collections.abc import Mapping
from typing import Any

from benchmarks.accuracy.drift import get_metric
from benchmarks.common.publish import format_table

SELECT_BEST = {"Accuracy": max, "Error": min}


def _format_drift_table(name: str, rows: Mapping[str, Mapping[str, float]]) -> str:
    metric = get_metric(*name.split(", "))

    def format_cells(row: Mapping[str, float]) -> list[str]:
        best = SELECT_BEST[metric](row.values()) if metric in SELECT_BEST else None
        return [f"**{value}**" if value == best else str(value) for value in row.values()]

    cells = [[label, *format_cells(row)] for label, row in rows.items()]
    return format_table([metric, *rows["all"]], cells)


def _format_paper_tables(summary: Mapping[str, Any]) -> str:
    tables = []
    for case, groups in summary.items():
        columns = list(next(iter(groups.values())))
        heading = "Recall on" if case == "recall" else f"Labeled: {case}"
        rows = [[group, *(row.get(name, "") for name in columns)] for group, row in groups.items()]
        tables.append(format_table([heading, *columns], rows))
    return "\n\n".join(tables)


def format_blocks(results: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: _format_paper_tables(entry) if name == "paper" else _format_drift_table(name, entry)
        for name, entry in results.items()
    }
