"""The progress bar of `verbose=True`."""

from collections.abc import Callable
from typing import Any

from .._native import core


def make_progress_bar(total: int, unit: str) -> Any:
    from tqdm.auto import tqdm

    return tqdm(total=total, unit=unit, unit_scale=total > 9999, desc="fitting")


def run_with_progress[T](
    verbose: bool, row_count: int, task: "Callable[[core.ProgressCallback], T]"
) -> T:
    """Run `task(callback)`. The core calls `callback(rows_read)` periodically."""
    if not verbose:
        return task(None)
    with make_progress_bar(row_count, " rows") as bar:

        def update_bar(rows_read: int) -> None:
            # Rows beyond the cache budget are read again in each refinement iteration, so the
            # total grows to a whole number of passes.
            if rows_read > 1.01 * row_count + 100:
                bar.total = row_count * -(-rows_read // row_count)
            bar.update(min(rows_read, bar.total) - bar.n)

        result = task(update_bar)
        bar.update(bar.total - bar.n)
        return result
