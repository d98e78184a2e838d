"""The page's charts."""

from math import ceil

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from benchmarks.reproduction.methods import (
    CONFIGURATION_TITLES,
    CONFIGURATIONS,
    METHOD_NAMES,
    TELM_OWA,
)
from benchmarks.reproduction.summary import Summary

# The Okabe-Ito palette, with markers so that the series also differ in grayscale.
STYLES = (("#D55E00", "o"), ("#0072B2", "s"), ("#009E73", "^"), ("#000000", "D"))
SWEEP_LABELS = {
    "fraction": "(a) labeled fraction of the target",
    "n_hidden": "(b) hidden nodes L",
    "source_weight": "(c) λ, source_weight",
    "alignment_weight": "(d) γ, alignment_weight",
    "source_alpha": "(e) source regularization, source_alpha",
}


def plot_family(summary: Summary, family: str) -> Figure:
    """Plot a panel for each task, with each method's mean and std in each configuration."""
    indices = summary.families[family]
    accuracies = {
        configuration: summary.get_accuracies(configuration) for configuration in CONFIGURATIONS
    }
    column_count = min(len(indices), 3)
    row_count = ceil(len(indices) / column_count)
    figure = Figure(figsize=(10, 0.8 + 3.5 * row_count), layout="constrained")
    panels = figure.subplots(row_count, column_count, sharey=True, squeeze=False).ravel()
    for panel, index in zip(panels, indices, strict=False):
        for configuration, (color, marker) in zip(CONFIGURATIONS, STYLES, strict=False):
            scores = {name: table[index] for name, table in accuracies[configuration].items()}
            offset = 0.2 * (CONFIGURATIONS.index(configuration) - 1)
            panel.errorbar(
                [values.mean() for values in scores.values()],
                [METHOD_NAMES.index(name) + offset for name in scores],
                xerr=[values.std(ddof=1) for values in scores.values()],
                fmt=marker,
                color=color,
                markersize=4,
                elinewidth=1,
                label=CONFIGURATION_TITLES[configuration],
            )
        for row in range(0, len(METHOD_NAMES), 2):
            panel.axhspan(row - 0.5, row + 0.5, color="#f2f2f2", zorder=0)
        highlighted_row = METHOD_NAMES.index(TELM_OWA)
        panel.axhspan(highlighted_row - 0.5, highlighted_row + 0.5, color="#fff1c2", zorder=0)
        panel.set_yticks(range(len(METHOD_NAMES)), METHOD_NAMES)
        panel.set(title=summary.tasks[index], ylim=(len(METHOD_NAMES) - 0.5, -0.5))
        panel.grid(axis="x", alpha=0.3)
    figure.supxlabel("accuracy (%), mean ± standard deviation over the splits", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def plot_study(summary: Summary) -> Figure:
    figure = Figure(figsize=(11, 6.5), layout="constrained")
    *panels, legend_panel = figure.subplots(2, 3, sharey=True).ravel()
    for panel, (parameter, label) in zip(panels, SWEEP_LABELS.items(), strict=True):
        curves = summary.get_curves(parameter)
        for (task, curve), (color, marker) in zip(curves.items(), STYLES, strict=False):
            panel.plot(*curve, color=color, marker=marker, markersize=4, label=task)
        if parameter != "fraction":
            panel.set_xscale("log")
        if parameter == "n_hidden":
            panel.set_xticks(sorted({value for values, _ in curves.values() for value in values}))
            panel.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        panel.xaxis.set_minor_locator(NullLocator())
        panel.set_xlabel(label)
        panel.grid(alpha=0.3)
    figure.supylabel("accuracy (%)", fontsize="medium")
    legend_panel.axis("off")
    legend_panel.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    return figure
