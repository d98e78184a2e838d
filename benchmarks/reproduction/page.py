"""Fills the page's template from the results, and saves its charts."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from string import Template

from matplotlib.figure import Figure

from benchmarks.reproduction import baselines, charts, claims, elms, subspaces, tables
from benchmarks.reproduction.experiments import SWEEPS
from benchmarks.reproduction.methods import CONFIGURATIONS, TUNED
from benchmarks.reproduction.summary import Summary

TEMPLATE = Path(__file__).with_name("page_template.md")
STUDY_TITLE = "Parameter study"
QUICK_WARNING = (
    "\n> A smoke test on toy data and truncated grids. Its results do not test the paper.\n"
)


def _get_chart_path(title: str) -> str:
    return f"images/reproduction-{re.sub(r'[^a-z]+', '-', title.lower())}.png"


def _format_image_link(title: str) -> str:
    return f"![{title}]({_get_chart_path(title)})"


def _get_plotters(summary: Summary) -> dict[str, Callable[[], Figure]]:
    plotters = {name: partial(charts.plot_family, summary, name) for name in summary.families}
    if all(summary.get_curves(parameter) for parameter in SWEEPS):
        plotters[STUDY_TITLE] = partial(charts.plot_study, summary)
    return plotters


def render_page(summary: Summary) -> str:
    protocol = summary.protocol
    machines = {
        record["machine"]
        for configuration in CONFIGURATIONS
        for record in summary.get_timings(configuration).values()
    }
    return Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        {
            configuration: tables.format_accuracy(summary, configuration)
            for configuration in CONFIGURATIONS
        },
        warning=QUICK_WARNING if protocol.name == "quick" else "",
        n_tasks=len(summary.tasks),
        split_count=protocol.split_count,
        paper_accuracy=claims.PAPER_ACCURACY,
        tolerance=claims.ACCURACY_TOLERANCE,
        headline=claims.evaluate_headline_claim(summary.get_accuracies(TUNED)),
        overview=tables.format_overview(summary),
        standard_errors=claims.STANDARD_ERRORS,
        paper_claims=tables.format_paper_claims(summary),
        added_claims=tables.format_added_claims(summary),
        family_charts="\n\n".join(
            f"#### {name}\n\n{_format_image_link(name)}" for name in summary.families
        ),
        timing_task=protocol.timing_task,
        timing_repeats=protocol.timing_repeats,
        machine="; ".join(sorted(machines)) or claims.NOT_RUN,
        timing=tables.format_timing(summary),
        time_ratio=claims.MIN_TIME_RATIO,
        timing_claims=tables.format_timing_claims(summary),
        study_split_count=protocol.study_split_count,
        study_chart=_format_image_link(STUDY_TITLE)
        if STUDY_TITLE in _get_plotters(summary)
        else "Not run.",
        curve_tolerance=claims.CURVE_TOLERANCE,
        study_claims=tables.format_study_claims(summary),
        classic_nodes=elms.CLASSIC_NODE_COUNT,
        principal_components=subspaces.PRINCIPAL_COMPONENT_COUNT,
        jda_iterations=subspaces.MAX_JDA_ITERATIONS,
        arrls_neighbors=baselines.ARRLS_NEIGHBOR_COUNT,
        grids=tables.format_grids(),
    )


def write_page(summary: Summary, path: Path) -> None:
    (path.parent / "images").mkdir(parents=True, exist_ok=True)
    for title, plot in _get_plotters(summary).items():
        plot().savefig(path.parent / _get_chart_path(title), dpi=90)
    path.write_text(render_page(summary), encoding="utf-8")
