"""The demo, `show_config` and the public names."""

import re

import pytest

import telm_owa
from telm_owa.__main__ import main
from tests.support.subprocesses import run_python


def test_demo_exits_with_error_for_arguments():
    result = run_python("-m", "telm_owa", "mine.csv")
    assert result.returncode != 0 and "mine.csv" in result.stderr and result.stdout == ""


def test_demo_shows_improvement_from_adaptation(capsys):
    main()
    output = capsys.readouterr().out
    source_only, target_only, adapted, semi_supervised = map(
        float, re.findall(r"([\d.]+)%", output)
    )
    assert "simulated" in output
    assert min(adapted, semi_supervised) > max(source_only, target_only)


def test_kernels_do_not_import_scikit_learn():
    program = (
        "import sys; from telm_owa import kernels as k;"
        "k.cholesky_solve(k.gram(k.hidden_output([[1.]], [[1.]], [0.])), [1.]);"
        "print('sklearn' in sys.modules)"
    )
    assert run_python("-c", program).stdout == "False\n"


def test_default_thread_count_follows_omp_num_threads():
    output = run_python("-c", "import telm_owa; telm_owa.show_config()", OMP_NUM_THREADS="1").stdout
    assert re.fullmatch(
        r"telm-owa: .+\ninstruction set: \w+\nthreads: 1\nEigen: .+\ncompiler: .+\n", output
    )


@pytest.mark.parametrize("name", sorted(set(telm_owa.__all__) - {"__version__"}))
def test_public_names_are_documented(name):
    docstring = getattr(telm_owa, name).__doc__
    assert docstring
    assert not re.search(r"^\s*\{\w+\}$", docstring, re.MULTILINE)


def test_unknown_name_raises_attribute_error():
    assert not hasattr(telm_owa, "Missing")
