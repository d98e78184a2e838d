"""A call that would exceed the available memory raises MemoryError."""

import numpy as np
import psutil
import pytest

from telm_owa import DAELMSClassifier, ELMClassifier, SSELMClassifier, TELMOWAClassifier
from tests.support import core_hooks
from tests.support.markers import requires_linux
from tests.support.problems import make_classification_problem, make_dataset
from tests.support.subprocesses import run_isolated

X, y, Y = make_dataset(200)
MEMORY_ERROR_PATTERN = r"needs [\d,]+ bytes.*; (use|pass) fewer"


def test_fit_raises_memory_error_for_oversized_layer():
    with pytest.raises(MemoryError, match="fewer hidden nodes"):
        ELMClassifier(10**12).fit(*make_classification_problem(30, 6, 9).source)


def exceed_memory_limit(limit_name):
    import resource

    rows, labels, _ = make_dataset(40_000)
    model = TELMOWAClassifier(40_000, source_alpha=0.1).fit(X[:20], y[:20])
    small, ids = TELMOWAClassifier(64).fit(X, y), np.arange(20_000)
    memory_info = psutil.Process().memory_info()
    used_bytes = {"RLIMIT_AS": memory_info.vms, "RLIMIT_DATA": memory_info.data}[limit_name]
    limit_bytes = used_bytes + 2**30
    resource.setrlimit(getattr(resource, limit_name), (limit_bytes, limit_bytes))
    for call in (
        lambda: ELMClassifier(20_000).fit(rows, labels),
        lambda: ELMClassifier(20_000).partial_fit(rows, labels, [0, 1, 2]),
        lambda: ELMClassifier(64, form="dual").fit(rows, labels),
        lambda: ELMClassifier(10**10).fit(X, y),
        lambda: SSELMClassifier(20_000).fit(rows, labels),
        lambda: model.adapt(rows, labels),
        lambda: ELMClassifier(64).fit(rows[:20_000], ids),
        lambda: TELMOWAClassifier().fit(rows[:20_000], ids),
        lambda: DAELMSClassifier(64).fit(rows[:20_000], ids),
        lambda: ELMClassifier(64).partial_fit(rows[:20_000], ids, ids),
        lambda: small.adapt(rows[:20_000], ids),
        lambda: model.adapt(X[:20], y[:20], X_unlabeled=rows),
        lambda: model.hidden_.transform(rows),
    ):
        with pytest.raises(MemoryError, match=MEMORY_ERROR_PATTERN):
            call()
    assert ELMClassifier(256).fit(rows, labels).score(X, y) > 0.9


@requires_linux
@pytest.mark.parametrize("limit_name", ["RLIMIT_AS", "RLIMIT_DATA"])
def test_calls_raise_memory_error_under_rlimit(limit_name):
    run_isolated(exceed_memory_limit, limit_name)


MIB = 2**20
CGROUP_LAYOUTS = {
    # /proc/self/cgroup, a line of mountinfo, the directory of the limited cgroup, and its
    # (limit file, usage file, prefix of the keys in memory.stat).
    "v2, limit on a parent cgroup": (
        "0::/slurm/job/step",
        "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw",
        "sys/fs/cgroup/slurm/job",
        ("memory.max", "memory.current", ""),
    ),
    "v2, root cgroup of a container": (
        "0::/",
        "30 20 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup rw",
        "sys/fs/cgroup",
        ("memory.max", "memory.current", ""),
    ),
    "v2, octal escapes in mountinfo": (
        "0::/my slice/job",
        r"30 20 0:26 /my\040slice /mnt/a\040b\134040 rw - cgroup2 cgroup2 rw",
        r"mnt/a b\040/job",
        ("memory.max", "memory.current", ""),
    ),
    "v1, nested cgroup in a container": (
        "5:cpu,cpuacct:/other\n4:memory:/docker/abc/job",
        "40 36 0:36 /docker/abc /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory",
        "sys/fs/cgroup/memory/job",
        ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
    ),
}


def write_files(root_directory, contents_by_path):
    for path, content in contents_by_path.items():
        (root_directory / path).parent.mkdir(parents=True, exist_ok=True)
        (root_directory / path).write_text(f"{content}\n")


@pytest.fixture(params=CGROUP_LAYOUTS)
def set_page_cache_bytes(request, tmp_path):
    """Mock a cgroup that uses all of its 800 MiB, `file_bytes` of them as page cache."""
    cgroup_lines, mountinfo_line, directory, names = CGROUP_LAYOUTS[request.param]
    limit_file, usage_file, prefix = names

    def write_cgroup_files(file_bytes):
        memory_stat = (
            f"{prefix}active_file {file_bytes // 2}\n{prefix}inactive_file {file_bytes // 2}"
        )
        files = {
            "proc/self/cgroup": cgroup_lines,
            "proc/self/mountinfo": mountinfo_line,
            f"{directory}/step/{limit_file}": "max",
            f"{directory}/{limit_file}": 800 * MIB,
            f"{directory}/{usage_file}": 800 * MIB,
            f"{directory}/memory.stat": memory_stat,
        }
        write_files(tmp_path, files)

    with core_hooks.override_system_root(tmp_path):
        yield write_cgroup_files


def test_cgroup_limit_applies_and_excludes_page_cache(set_page_cache_bytes):
    model = ELMClassifier(4500, alpha=1, form="primal")  # about 170 MB
    set_page_cache_bytes(100 * MIB)
    with pytest.raises(MemoryError, match=r"only 104,857,600 are available; use fewer hidden"):
        model.fit(X, y)
    set_page_cache_bytes(600 * MIB)
    assert model.fit(X, y).score(X, y) > 0.9


# Changes to the files of a system with 1000 MiB of available RAM and no swap, in which the cgroup
# "job" has 100 MiB below memory.max and the process is in "job/step"; then the available MiB.
JOB = "sys/fs/cgroup/job"
FREE_SWAP = {"proc/meminfo": f"MemAvailable: {1000 * 1024} kB\nSwapFree: {500 * 1024} kB"}
CGROUP_V2_CASES = {
    "only reclaimable slab is available": (
        {f"{JOB}/memory.stat": f"slab_reclaimable {30 * MIB}\nslab_unreclaimable {7 * MIB}"},
        130,
    ),
    "unlimited swap": (FREE_SWAP | {f"{JOB}/memory.swap.max": "max"}, 600),
    "swap disabled": (FREE_SWAP | {f"{JOB}/memory.swap.max": 0}, 100),
    "swap partly used": (
        FREE_SWAP | {f"{JOB}/memory.swap.max": 50 * MIB, f"{JOB}/memory.swap.current": 30 * MIB},
        120,
    ),
    "swap usage above its limit": (
        FREE_SWAP | {f"{JOB}/memory.swap.max": 0, f"{JOB}/memory.swap.current": 30 * MIB},
        100,
    ),
    "swap limit without a swap device": ({f"{JOB}/memory.swap.max": 50 * MIB}, 100),
    "swap limit on a nested cgroup": (FREE_SWAP | {f"{JOB}/step/memory.swap.max": 40 * MIB}, 140),
    "swap limit without a RAM limit": (
        FREE_SWAP | {f"{JOB}/memory.max": "max", f"{JOB}/memory.swap.max": 40 * MIB},
        1040,
    ),
}


@requires_linux
@pytest.mark.parametrize("case", CGROUP_V2_CASES)
def test_cgroup_v2_limit_counts_slab_and_swap(case, tmp_path):
    changed_files, expected_mib = CGROUP_V2_CASES[case]
    files = {
        "proc/meminfo": f"MemAvailable: {1000 * 1024} kB\nSwapFree: 0 kB",
        "proc/self/cgroup": "0::/job/step",
        "proc/self/mountinfo": "30 20 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw",
        f"{JOB}/memory.max": 800 * MIB,
        f"{JOB}/memory.current": 700 * MIB,
    }
    write_files(tmp_path, files | changed_files)
    with (
        core_hooks.override_system_root(tmp_path),
        pytest.raises(MemoryError, match=f"only {expected_mib * MIB:,} are available"),
    ):
        ELMClassifier(20_000, alpha=1, form="primal").fit(X, y)


def test_memory_error_for_many_classes_suggests_id_column():
    with pytest.raises(MemoryError, match=r"200000 outputs needs .* column of IDs"):
        TELMOWAClassifier().fit(np.zeros((200_000, 1)), np.arange(200_000))
