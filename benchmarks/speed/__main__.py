"""Measure the speed targets and the other libraries, and update docs/performance.md."""

import argparse
import sys
from collections.abc import Sequence
from time import perf_counter

from benchmarks.common.harness import WorkerPool
from benchmarks.common.machine import describe_setup
from benchmarks.common.publish import REPOSITORY, add_output_arguments, publish_results
from benchmarks.common.workloads import SHAPES
from benchmarks.speed.implementations import DEFAULT_WEIGHTS
from benchmarks.speed.suites import SUITES, Runner
from benchmarks.speed.tables import format_blocks
from benchmarks.speed.targets import find_missed_targets


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    for option, choices, metavar in (("--only", SUITES, "SUITE"), ("--workloads", SHAPES, "NAME")):
        parser.add_argument(option, nargs="+", choices=choices, metavar=metavar, help="%(choices)s")
    add_output_arguments(parser)
    args = parser.parse_args(argv)

    with WorkerPool(quick=args.quick) as pool:
        runner = Runner(pool, args.workloads)
        setup = pool.submit(DEFAULT_WEIGHTS, describe_setup).result()
        results = {"setup": setup, "shapes": runner.select_shapes(*SHAPES)}
        for suite in args.only or SUITES:
            start = perf_counter()
            results[suite] = SUITES[suite](runner)
            print(f"{suite} took {perf_counter() - start:.0f} s", file=sys.stderr)

    blocks = format_blocks(results)
    print(*blocks.values(), sep="\n\n")
    for target in find_missed_targets(results):
        print(
            f"Missed: {target.operation}, against {target.baseline}: expected a mean ratio of "
            f"at least {target.min_mean_ratio:g} and none below {target.min_ratio:g}"
        )
    is_full_run = not (args.quick or args.only or args.workloads)
    if root := args.output or (REPOSITORY if is_full_run else None):
        publish_results(root, "speed", results, blocks, "performance.md")
        if "peers" in results:
            from benchmarks.speed.chart import save_chart  # matplotlib is slow to import

            save_chart(results["peers"], root / "docs/images/speed.png")


if __name__ == "__main__":
    main()
