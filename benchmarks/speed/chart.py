"""The bar chart of the side-by-side comparison."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from benchmarks.common.publish import format_number
from benchmarks.speed.implementations import LIBRARY_FITS, SOURCE_ONLY_FITS
from benchmarks.speed.tables import format_label

# The key in a record, the factor that converts it to the axis unit, and the axis label.
METRICS = (("seconds", 1000, "time of one fit, ms"), ("megabytes", 1, "peak memory, MB"))


def _get_color(name: str) -> str:
    if name in LIBRARY_FITS:
        return "#D55E00"
    return "#999999" if name in SOURCE_ONLY_FITS else "#0072B2"


def save_chart(peers: Mapping[str, Any], path: Path) -> None:
    """Plot a column for each workload, with time above memory."""
    figure = Figure(figsize=(2.4 + 2.4 * len(peers), 6.4), layout="constrained")
    panels = figure.subplots(len(METRICS), len(peers), sharey=True, squeeze=False)
    for column, (workload, records) in zip(panels.T, peers.items(), strict=True):
        column[0].set_title(workload, fontweight="bold")
        labels = list(map(format_label, records))
        for panel, (key, factor, axis_label) in zip(column, METRICS, strict=True):
            values = [factor * record[key] for record in records.values()]
            bars = panel.barh(labels, values, color=list(map(_get_color, records)))
            panel.bar_label(bars, list(map(format_number, values)), padding=2, fontsize="small")
            panel.set(xlabel=axis_label, xticks=[], xlim=(0, 1.3 * max(values) or 1))
            panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0, 0].invert_yaxis()
    note = "Shorter is better. Each panel has its own scale.  † fits only the source ELM."
    figure.supxlabel(note, fontsize="small")
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
