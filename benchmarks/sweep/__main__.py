"""Time every public entry point against NumPy and SciPy on random shapes, worst ratio first."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from benchmarks.common.data_files import DataError, add_data_argument
from benchmarks.common.harness import TimingConfig, WorkerPool
from benchmarks.common.machine import describe_setup
from benchmarks.common.publish import (
    REPOSITORY,
    add_output_arguments,
    format_setup,
    publish_results,
)
from benchmarks.sweep.jobs import CASE_NAMES, SIZES, make_job, sample_shape
from benchmarks.sweep.tables import format_blocks, format_times

TIMING = TimingConfig(rounds=3, min_sample_seconds=0.02, budget_seconds=0.8)


def _measure_cases(pool: WorkerPool, args: argparse.Namespace) -> Iterator[dict[str, Any]]:
    for name, size in product(args.only, args.sizes):
        shape = sample_shape(name, size, args.seed, args.data, args.quick)
        print(f"  {name}, {size}", file=sys.stderr)
        factories = {
            key: partial(make_job, name, shape, args.data, args.quick, is_baseline=is_baseline)
            for key, is_baseline in (("telm_owa", False), ("baseline", True))
        }
        measurements = pool.measure_interleaved(factories, TIMING)
        seconds = {key: measurement.seconds for key, measurement in measurements.items()}
        ratio = seconds["baseline"] / seconds["telm_owa"]
        yield {"case": name, "size": size, "shape": shape, "ratio": ratio} | seconds


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.sweep", description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--seed", type=int, default=0, help="seeds the shapes")
    for option, choices in (("--only", CASE_NAMES), ("--sizes", tuple(SIZES))):
        parser.add_argument(
            option,
            nargs="+",
            choices=choices,
            default=choices,
            metavar="NAME",
            help="; ".join(choices),
        )
    add_output_arguments(parser)
    args = parser.parse_args(argv)

    with WorkerPool(quick=args.quick) as pool:
        setup = pool.submit("telm_owa", describe_setup).result()
        try:
            records = sorted(_measure_cases(pool, args), key=lambda record: record["ratio"])
        except DataError as error:
            sys.exit(f"error: {error}")

    print(format_setup(setup), format_times(records), sep="\n\n")
    is_full_run = not args.quick and len(records) == len(CASE_NAMES) * len(SIZES)
    if root := args.output or (REPOSITORY if is_full_run else None):
        results = {"setup": setup, "seed": args.seed, "cases": records}
        publish_results(root, "sweep", results, format_blocks(results), "performance.md")


if __name__ == "__main__":
    main()
