"""Measure the accuracy of the defaults, and update docs/accuracy.md. No fit sees a test label."""

import argparse
from collections.abc import Sequence

from benchmarks.accuracy import drift, paper
from benchmarks.accuracy.chart import save_chart
from benchmarks.accuracy.tables import format_blocks
from benchmarks.common.data_files import add_data_argument
from benchmarks.common.publish import REPOSITORY, publish_results

EXPERIMENT_NAMES = ("paper", *drift.EXPERIMENTS)


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.accuracy", description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENT_NAMES)
    parser.add_argument(
        "--splits", type=int, default=10, help="random splits per task; drift tasks use half"
    )
    parser.add_argument(
        "--first-seed", type=int, default=100, help="the defaults were tuned on lower seeds"
    )
    parser.add_argument("--write", action="store_true", help="update the results and the manual")
    args = parser.parse_args(argv)
    if args.write and args.only:
        parser.error("--write requires every experiment, so it cannot be combined with --only")

    experiments = args.only or EXPERIMENT_NAMES
    seeds = range(args.first_seed, args.first_seed + args.splits)
    results = {"paper": paper.run_experiment(args.data, seeds)} if "paper" in experiments else {}
    if drift_experiments := [name for name in experiments if name != "paper"]:
        results |= drift.run_experiments(drift_experiments, args.data, seeds[::2])

    blocks = format_blocks(results)
    print(*(f"{name}\n\n{block}" for name, block in blocks.items()), sep="\n\n")
    if args.write:
        publish_results(REPOSITORY, "accuracy", results, blocks, "accuracy.md")
        save_chart(results, REPOSITORY / "docs/images/labels.png")


if __name__ == "__main__":
    main()
