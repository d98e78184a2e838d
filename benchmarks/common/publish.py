"""Writes results files, Markdown tables and the generated blocks of the manual."""

import argparse
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--quick", action="store_true", help="run a smoke test on small inputs")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="write the results and the page under DIR "
        "(default: the repository after a full run; a partial run writes nothing)",
    )


def format_number(value: float) -> str:
    """Use three significant digits, and no exponent for large values."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def format_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, align_columns: bool = True
) -> str:
    """Return a Markdown table. Aligned columns are also readable in a terminal."""
    cells = [list(map(str, row)) for row in (header, ["---"] * len(header), *rows)]
    if align_columns:
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells = [list(map(str.ljust, row, widths)) for row in cells]
        cells[1] = ["-" * width for width in widths]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def format_setup(setup: Mapping[str, str]) -> str:
    return "\n".join(f"- {name}: {value}" for name, value in setup.items())


def get_results_path(root: Path, benchmark: str) -> Path:
    return root / f"benchmarks/results/{benchmark}.json"


def replace_blocks(page_text: str, blocks: Mapping[str, str]) -> str:
    """Put each block between the comments `<!-- begin KEY -->` and `<!-- end KEY -->`."""
    for key, block in blocks.items():
        begin, end = f"<!-- begin {key} -->", f"<!-- end {key} -->"
        match = re.search(f"{begin}\n(.*){end}", page_text, re.DOTALL)
        if not match:
            raise ValueError(f"the page has no block between {begin} and {end}")
        page_text = f"{page_text[: match.start(1)]}\n{block}\n\n{page_text[match.end(1) :]}"
    return page_text


def publish_results(
    root: Path, benchmark: str, results: Any, blocks: Mapping[str, str], page_name: str
) -> None:
    """Save `results` under `root`, and update `blocks` in the page `page_name` of the manual."""
    results_path, page_path = get_results_path(root, benchmark), root / "docs" / page_name
    for path in (results_path, page_path):
        path.parent.mkdir(parents=True, exist_ok=True)
    results_path.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    template_path = page_path if page_path.exists() else REPOSITORY / "docs" / page_name
    page_text = replace_blocks(template_path.read_text(encoding="utf-8"), blocks)
    page_path.write_text(page_text, encoding="utf-8")
    print(f"Wrote {results_path} and {page_path}")
