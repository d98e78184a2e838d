"""Runs the jobs that have no record yet."""

from collections.abc import Sequence
from functools import lru_cache

from tqdm import tqdm

from benchmarks.reproduction.experiments import Job
from benchmarks.reproduction.protocol import Protocol
from benchmarks.reproduction.results import Results


def run_pending_jobs(jobs: Sequence[Job], protocol: Protocol, results: Results) -> None:
    pending = [job for job in jobs if results.get(job.key) is None]
    load_task = lru_cache(maxsize=1)(protocol.load)
    # Load every task first, so that a missing or corrupt file fails before any job runs.
    for task in dict.fromkeys(job.task for job in pending):
        load_task(task)
    completed_count = len(jobs) - len(pending)
    with tqdm(
        pending, total=len(jobs), initial=completed_count, unit="job", smoothing=0
    ) as progress:
        for job in progress:
            progress.set_postfix_str(" ".join(job.key))
            results.set(job.key, job.run(load_task(job.task)))
