"""Reproduce the paper's Table 2, Table 3 and Figure 8, and write docs/reproduction.md.

Every finished job is saved, and a later run resumes from the saved results.
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.common.data_files import DataError, add_data_argument
from benchmarks.common.publish import REPOSITORY
from benchmarks.reproduction.experiments import EXPERIMENTS, plan_jobs
from benchmarks.reproduction.methods import CONFIGURATIONS, METHOD_NAMES, METHODS
from benchmarks.reproduction.page import write_page
from benchmarks.reproduction.protocol import make_paper_protocol, make_quick_protocol
from benchmarks.reproduction.results import Results, ResultsError
from benchmarks.reproduction.runner import run_pending_jobs
from benchmarks.reproduction.summary import Summary

RESULTS_FILE = Path("benchmarks/results/reproduction.json")
PAGE_FILE = Path("docs/reproduction.md")
QUICK_OUTPUT = Path("build/reproduction-quick")
PAGE_STAGE = "page"


def _parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.reproduction", description=__doc__)
    add_data_argument(parser)
    parser.add_argument(
        "--quick",
        action="store_true",
        help=f"run a smoke test on built-in data, and write it under {QUICK_OUTPUT}",
    )
    parser.add_argument(
        "--only",
        nargs="+",
        default=[],
        choices=(*EXPERIMENTS, PAGE_STAGE, *CONFIGURATIONS, *METHOD_NAMES),
        metavar="NAME",
        help="restrict the run to these stages, configurations and methods: %(choices)s",
    )
    parser.add_argument("--redo", action="store_true", help="discard the selected jobs' records")
    parser.add_argument(
        "--output",
        type=Path,
        metavar="DIR",
        help="write the results and the page under DIR (default: the repository)",
    )
    args = parser.parse_args(argv)
    if args.output is None:
        args.output = REPOSITORY / QUICK_OUTPUT if args.quick else REPOSITORY
        args.redo |= args.quick  # a resumed smoke test would test nothing
    return args


def _run_reproduction(args: argparse.Namespace) -> None:
    def select_names(names: Sequence[str]) -> Sequence[str]:
        return [name for name in names if name in args.only] or names

    protocol = make_quick_protocol() if args.quick else make_paper_protocol(args.data)
    results = Results(args.output / RESULTS_FILE, protocol.name)
    methods = [
        method
        for method in METHODS
        if method.name in select_names(METHOD_NAMES)
        and method.configuration in select_names(CONFIGURATIONS)
    ]
    stages = select_names((*EXPERIMENTS, PAGE_STAGE))
    jobs = [job for job in plan_jobs(protocol, results, methods) if job.key[0] in stages]
    if args.redo:
        results.discard([job.key for job in jobs])
    run_pending_jobs(jobs, protocol, results)
    write_page(Summary(protocol, results), args.output / PAGE_FILE)
    print(f"Wrote {args.output / PAGE_FILE}")


def main(argv: Sequence[str] | None = None) -> None:
    try:
        _run_reproduction(_parse_arguments(argv))
    except (DataError, ResultsError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit("Interrupted. Run the command again, without --redo, to resume.")


if __name__ == "__main__":
    main()
