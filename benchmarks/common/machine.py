"""Describes the hardware and software of a measurement."""

import os
import platform
from importlib import import_module, metadata
from pathlib import Path

from threadpoolctl import threadpool_info

import telm_owa
from benchmarks.common.native import get_build_info

LIBRARIES = ("numpy", "scipy", "scikit-learn", "hpelm", "torch")


def describe_machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    thread_count = max((pool["num_threads"] for pool in threadpool_info()), default=os.cpu_count())
    return f"{next(models, platform.machine())}, {platform.system()}, {thread_count} thread(s)"


def describe_setup() -> dict[str, str]:
    """Call this in a worker process, whose environment variables select the kernels."""
    import_module("scipy.linalg")  # threadpoolctl reports only loaded libraries
    build = get_build_info()
    blas_libraries = {
        f"{pool['internal_api']} {pool['version']} ({pool.get('architecture')} kernels)"
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    installed = {package.name: package.version for package in metadata.distributions()}
    versions = [f"{name} {installed[name]}" for name in LIBRARIES if name in installed]
    return {
        "Machine": describe_machine(),
        "telm-owa": f"{telm_owa.__version__}, {build.instruction_set}, "
        f"Eigen {build.eigen_version}, {build.compiler}",
        "BLAS": ", ".join(sorted(blas_libraries)),
        "Libraries": ", ".join([f"Python {platform.python_version()}", *versions]),
    }
