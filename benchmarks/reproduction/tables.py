"""The page's Markdown tables."""

from collections.abc import Callable, Sequence
from functools import partial

from numpy.typing import NDArray

from benchmarks.common.publish import format_table
from benchmarks.reproduction import claims
from benchmarks.reproduction.methods import (
    CONFIGURATION_TITLES,
    CONFIGURATIONS,
    DEFAULTS,
    METHOD_NAMES,
    METHODS,
    TUNED,
    UNLABELED,
)
from benchmarks.reproduction.summary import Summary

_format_table = partial(format_table, align_columns=False)


def _format_mean_and_std(values: NDArray) -> str:
    return f"{values.mean():.1f}&nbsp;±&nbsp;{values.std(ddof=1):.1f}"


def _format_by_configuration(get_cells: Callable[[str], dict[str, str]]) -> str:
    """Make a row for each method and a column for each configuration, blank where undefined."""
    columns = {configuration: {} for configuration in CONFIGURATIONS}
    for method in METHODS:
        columns[method.configuration][method.name] = claims.NOT_RUN
    for configuration, column in columns.items():
        column.update(get_cells(configuration))
    rows = ([name, *(column.get(name, "") for column in columns.values())] for name in METHOD_NAMES)
    return _format_table(["Method", *CONFIGURATION_TITLES.values()], rows)


def format_overview(summary: Summary) -> str:
    def format_cell(scores: NDArray) -> str:
        split_count = scores.shape[1]
        note = f" ({split_count} splits)" if split_count < summary.protocol.split_count else ""
        return _format_mean_and_std(scores.mean(axis=0)) + note

    return _format_by_configuration(
        lambda configuration: {
            name: format_cell(scores)
            for name, scores in summary.get_accuracies(configuration).items()
        }
    )


def format_accuracy(summary: Summary, configuration: str) -> str:
    accuracies = summary.get_accuracies(configuration)
    if not accuracies:
        return "Not run."

    def format_row(label: str, indices: list[int]) -> list[str]:
        columns = [scores[indices].mean(axis=0) for scores in accuracies.values()]
        best_mean = max(values.mean() for values in columns)
        cells = [label]
        for values in columns:
            cell = _format_mean_and_std(values)
            cells.append(f"**{cell}**" if values.mean() == best_mean else cell)
        return cells

    rows = []
    for family, indices in summary.families.items():
        rows += [format_row(summary.tasks[index], [index]) for index in indices]
        rows.append(format_row(f"*{family}*", indices))
    rows.append(format_row("**All tasks**", list(range(len(summary.tasks)))))
    rows.append(["Splits", *(str(scores.shape[1]) for scores in accuracies.values())])
    return _format_table(["Task", *accuracies], rows)


def format_timing(summary: Summary) -> str:
    return _format_by_configuration(
        lambda configuration: {
            name: f"{seconds:.3f}" for name, seconds in summary.get_seconds(configuration).items()
        }
    )


def _format_accuracy_claims(
    summary: Summary, pairs_by_claim: dict[str, claims.Pairs], include_most_tasks: bool
) -> str:
    # TELM-OWA is in both untuned configurations. The paper's version uses no unlabeled rows.
    untuned = summary.get_accuracies(UNLABELED) | summary.get_accuracies(DEFAULTS)
    columns = (summary.get_accuracies(TUNED), untuned)
    rows = [
        [claim, *(claims.evaluate_accuracy_claim(pairs, accuracies) for accuracies in columns)]
        for claim, pairs in pairs_by_claim.items()
    ]
    if include_most_tasks:
        rows.insert(
            0, ["TELM-OWA is best on most tasks", *map(claims.evaluate_most_tasks_claim, columns)]
        )
    return _format_table(["Claim", CONFIGURATION_TITLES[TUNED], "Untuned"], rows)


def format_paper_claims(summary: Summary) -> str:
    return _format_accuracy_claims(summary, claims.ACCURACY_CLAIMS, include_most_tasks=True)


def format_added_claims(summary: Summary) -> str:
    return _format_accuracy_claims(summary, claims.ADDITIONAL_CLAIMS, include_most_tasks=False)


def format_timing_claims(summary: Summary) -> str:
    seconds = summary.get_seconds(TUNED)
    rows = (
        [claim, claims.evaluate_time_claim(pairs, seconds)]
        for claim, pairs in claims.TIMING_CLAIMS.items()
    )
    return _format_table(["Claim", "Outcome"], rows)


def format_study_claims(summary: Summary) -> str:
    rows = (
        [claim, claims.evaluate_curve_claim(has_shape, summary.get_curves(parameter))]
        for claim, (parameter, has_shape) in claims.CURVE_CLAIMS.items()
    )
    return _format_table(["Claim", "Outcome"], rows)


def format_grids() -> str:
    def format_axis(name: str, values: Sequence[float]) -> str:
        return f"`{name}` {', '.join(f'{value:g}' for value in values)}"

    rows = (
        [method.name, "; ".join(format_axis(*item) for item in method.grid.items())]
        for method in METHODS
        if method.grid
    )
    return _format_table(["Method", "Grid"], rows)
