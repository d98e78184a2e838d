"""Compiles and runs peak_rate.cpp, which is not part of the package."""

import os
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common.native import get_build_info
from benchmarks.common.publish import REPOSITORY

TARGET_FLAGS = {"baseline": [], "avx2": ["-mavx2", "-mfma"], "avx512": ["-march=skylake-avx512"]}
ARITHMETICS = ("double", "float", "int12", "int8")


@cache
def measure_peak_rates() -> dict[str, float]:
    """Return the operations per second in each arithmetic, or 0 if this processor lacks it."""
    build = get_build_info()
    openmp_flags = ["-fopenmp"] if build.thread_count > 1 else []
    flags = ["-std=c++20", "-O3", "-w", *openmp_flags, *TARGET_FLAGS[build.instruction_set]]
    sources = [Path(__file__).with_suffix(".cpp"), *REPOSITORY.glob("cpp/platform/*.cpp")]
    compiler = os.environ.get("CXX", "c++")
    with TemporaryDirectory() as directory:
        executable = Path(directory, "peak_rate")
        command = [compiler, *flags, "-o", executable, "-I", REPOSITORY / "cpp", *sources]
        subprocess.run(command, check=True)
        rates = subprocess.check_output([executable, *ARITHMETICS]).split()
    return dict(zip(ARITHMETICS, map(float, rates), strict=True))
