"""The choice of instruction set, and the numerical tests on each set."""

from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec

import pytest
from telm_owa._cpu import get_best_instruction_set

from telm_owa._native import INSTRUCTION_SET, INSTRUCTION_SETS
from tests.support.subprocesses import run_python

SUPPORTED_SETS = INSTRUCTION_SETS[: INSTRUCTION_SETS.index(get_best_instruction_set()) + 1]
AVAILABLE_SETS = [name for name in SUPPORTED_SETS if find_spec(f"telm_owa._core_{name}")]
OTHER_SETS = [name for name in AVAILABLE_SETS if name != INSTRUCTION_SET]
NUMERICAL_TESTS = [
    "numerics/test_kernels.py",
    "numerics/test_hidden_layer.py",
    "numerics/test_double_precision.py",
    "numerics/test_determinism.py",
    "numerics/test_mixed_precision.py",
    "api/test_hidden_layer.py",
]
SHOW_CONFIG = "import telm_owa; telm_owa.show_config()"


def run_numerical_tests(instruction_set):
    files = [f"tests/{path}" for path in NUMERICAL_TESTS]
    options = ["-q", "--tb=short", "-p", "no:cacheprovider"]
    # The runs share the cores, so idle threads must not spin.
    environment = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_NUM_THREADS": "1"}
    return run_python("-m", "pytest", *options, *files, TELM_OWA_ISA=instruction_set, **environment)


@pytest.fixture(scope="module")
def numerical_results():
    with ThreadPoolExecutor() as pool:
        return dict(zip(OTHER_SETS, pool.map(run_numerical_tests, OTHER_SETS), strict=True))


@pytest.mark.parametrize("instruction_set", OTHER_SETS)
def test_numerical_tests_pass_on_other_instruction_set(instruction_set, numerical_results):
    result = numerical_results[instruction_set]
    assert result.returncode == 0, result.stdout + result.stderr


REPORTED_NAMES = {
    "baseline": ["baseline", "baseline_dotprod"],
    "avx2": ["avx2", "avx2_vnni"],
    "avx512": ["avx512", "avx512_vnni"],
}


def read_reported_set(max_set):
    lines = run_python("-c", SHOW_CONFIG, TELM_OWA_ISA=max_set).stdout.splitlines()
    return dict(line.split(": ", 1) for line in lines)["instruction set"]


@pytest.mark.parametrize("instruction_set", AVAILABLE_SETS)
def test_environment_variable_selects_instruction_set(instruction_set):
    assert read_reported_set(instruction_set) in REPORTED_NAMES[instruction_set]


@pytest.mark.parametrize("max_set", ["", "avx512"])
def test_best_available_instruction_set_is_default_and_upper_bound(max_set):
    assert read_reported_set(max_set) in REPORTED_NAMES[AVAILABLE_SETS[-1]]


def test_unknown_instruction_set_raises_error():
    assert "TELM_OWA_ISA must be one of" in run_python("-c", SHOW_CONFIG, TELM_OWA_ISA="sse").stderr
