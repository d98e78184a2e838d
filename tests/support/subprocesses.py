"""Running Python in a subprocess, for code that reads the environment or could hang or crash."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

from tests.support.paths import REPOSITORY_ROOT


def run_python(*arguments, timeout=None, **environment):
    """Run the interpreter in the repository root. A timeout kills its whole process group."""
    with subprocess.Popen(
        [sys.executable, *arguments],
        env=os.environ | {"PYTHONUTF8": "1"} | environment,
        cwd=REPOSITORY_ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except BaseException:
            with suppress(AttributeError, ProcessLookupError):  # Windows has no process groups
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            raise
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run_isolated(function, *arguments, timeout=120, **environment):
    """Call a module-level function in a subprocess, and assert that the exit code is 0.

    The repr of each argument must be a Python literal.
    """
    code = f"from {function.__module__} import {function.__name__} as f; f(*{arguments!r})"
    environment = {"PYTHONPATH": os.pathsep.join([str(REPOSITORY_ROOT), *sys.path])} | environment
    result = run_python("-X", "faulthandler", "-c", code, timeout=timeout, **environment)
    assert result.returncode == 0, f"exit code {result.returncode}\n{result.stdout}{result.stderr}"
