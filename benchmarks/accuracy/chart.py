"""The learning curves: accuracy and error against the number of labels."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from benchmarks.accuracy.baselines import REGRESSION_BASELINES
from benchmarks.accuracy.drift import CURVE_LABEL_COUNTS

# By key of the results: the title, the axis label, and the function that selects the best value.
PANELS = {
    "suggest, classification": ("Classification: sensors, patients, images", "accuracy, %", max),
    "suggest, regression": (
        "Regression: spectra, sensors, wine, schools",
        "error, % of y's standard deviation",
        min,
    ),
}
# The legend label, the methods whose best value is plotted, the color and the line style.
SERIES = (
    ("telm-owa, suggested rows", ["suggested rows"], "#D55E00", "-"),
    ("telm-owa, random rows", ["random rows"], "#D55E00", "--"),
    ("best pooled baseline", list(REGRESSION_BASELINES), "#0072B2", "--"),
    ("target only", ["target only"], "#777777", "--"),
)


def save_chart(results: Mapping[str, Any], path: Path) -> None:
    figure = Figure(figsize=(9, 3.9), layout="constrained")
    for panel, (key, (title, axis_label, select_best)) in zip(
        figure.subplots(1, 2), PANELS.items(), strict=True
    ):
        rows = [results[key][f"all, {count} labels"] for count in CURVE_LABEL_COUNTS]
        for label, methods, color, style in SERIES:
            values = [select_best(row[name] for name in methods if name in row) for row in rows]
            panel.plot(CURVE_LABEL_COUNTS, values, style, color=color, marker="o", label=label)
        panel.set(title=title, xlabel="labeled target rows", ylabel=axis_label, xscale="log")
        panel.set_xticks(CURVE_LABEL_COUNTS, map(str, CURVE_LABEL_COUNTS))
        panel.minorticks_off()
        panel.spines[["top", "right"]].set_visible(False)
    figure.legend(
        *panel.get_legend_handles_labels(),
        loc="outside lower center",
        ncols=4,
        frameon=False,
        handlelength=3,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
