"""Measure the time, memory and accuracy of each way to fit a large source.

The rows are written once to a temporary file, before any timing starts. Every implementation reads
that file in its own process, with the same hidden layer and alpha.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep
from typing import Any

import psutil

from benchmarks.common.harness import get_unrestricted_environment
from benchmarks.common.publish import REPOSITORY, add_output_arguments, publish_results
from benchmarks.scale import worker
from benchmarks.scale.data import write_rows
from benchmarks.scale.implementations import IMPLEMENTATIONS
from benchmarks.scale.tables import format_blocks

ROW_COUNTS, N_HIDDEN = (100_000, 1_000_000, 10_000_000), 1024
QUICK_ROW_COUNTS, QUICK_N_HIDDEN = (10_000,), 128
POLL_INTERVAL_SECONDS = 0.02


def _run_worker(name: str, directory: str, n_rows: int, n_hidden: int) -> dict[str, Any]:
    """The parent polls the memory. File-backed pages can be evicted, so they are not counted."""
    arguments = json.dumps([name, directory, n_rows, n_hidden])
    command = [sys.executable, "-m", worker.__name__, arguments]
    peak_bytes = 0
    with subprocess.Popen(
        command, cwd=REPOSITORY, env=get_unrestricted_environment(), stdout=subprocess.DEVNULL
    ) as child:
        process = psutil.Process(child.pid)
        while child.poll() is None:
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_info()
                peak_bytes = max(peak_bytes, memory.rss - getattr(memory, "shared", 0))
            sleep(POLL_INTERVAL_SECONDS)
    if child.returncode:
        raise subprocess.CalledProcessError(child.returncode, command)
    result = json.loads(Path(directory, worker.RESULT_FILE_NAME).read_text())
    return {"implementation": name, "rows": n_rows, **result, "peak_bytes": peak_bytes}


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.scale", description=__doc__)
    add_output_arguments(parser)
    args = parser.parse_args(argv)

    names = []
    for name, implementation in IMPLEMENTATIONS.items():
        if implementation.is_installed:
            names.append(name)
        else:
            module = implementation.required_module
            print(f"Skipped {name}: {module} is not installed", file=sys.stderr)

    row_counts = QUICK_ROW_COUNTS if args.quick else ROW_COUNTS
    n_hidden = QUICK_N_HIDDEN if args.quick else N_HIDDEN
    results: dict[str, Any] = {"n_hidden": n_hidden, "runs": []}
    with TemporaryDirectory() as directory:
        write_rows(Path(directory), max(row_counts))
        for n_rows, name in product(row_counts, names):
            if n_rows <= IMPLEMENTATIONS[name].max_rows:
                run = _run_worker(name, directory, n_rows, n_hidden)
                results["setup"] = run.pop("setup")
                results["runs"].append(run)
                print(run, file=sys.stderr)

    blocks = format_blocks(results)
    print(*blocks.values())
    is_full_run = not args.quick and len(names) == len(IMPLEMENTATIONS)
    if root := args.output or (REPOSITORY if is_full_run else None):
        publish_results(root, "scale", results, blocks, "scale.md")


if __name__ == "__main__":
    main()
