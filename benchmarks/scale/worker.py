"""The child process that times one fit. Its arguments are those of `measure_fit`, as JSON."""

import json
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np

from benchmarks.common.machine import describe_setup
from benchmarks.scale.data import make_rows, map_rows
from benchmarks.scale.implementations import IMPLEMENTATIONS
from telm_owa import HiddenLayer

RESULT_FILE_NAME = "result.json"
SCALING_ROW_COUNT = 8192
TEST_ROW_COUNT = 20_000


def measure_fit(name: str, directory: str, n_rows: int, n_hidden: int) -> None:
    """Write the result to a file in `directory`, since hpelm prints to standard output."""
    X, y = map_rows(Path(directory), n_rows)
    layer = HiddenLayer(n_hidden, scaling="standard", random_state=0).fit(X[:SCALING_ROW_COUNT])
    fit = IMPLEMENTATIONS[name].prepare_fit(X, y, layer)
    start = perf_counter()
    predict = fit()
    seconds = perf_counter() - start
    X_test, y_test = make_rows(TEST_ROW_COUNT, 0)
    accuracy = float(np.mean(predict(X_test) == y_test))
    result: dict[str, Any] = {"seconds": seconds, "accuracy": accuracy, "setup": describe_setup()}
    Path(directory, RESULT_FILE_NAME).write_text(json.dumps(result))


if __name__ == "__main__":
    measure_fit(*json.loads(sys.argv[1]))
