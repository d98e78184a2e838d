"""A fit short enough for an emulator, on the instruction set that the argument names."""

import sys

import numpy as np

from telm_owa import HiddenLayer, TELMOWAClassifier
from telm_owa._native import INSTRUCTION_SET, core

assert sys.argv[1] == INSTRUCTION_SET, f"{INSTRUCTION_SET} was selected"
core.execution_options.min_mixed_saving_flops = -np.inf
y = np.arange(300) % 3
X = np.random.default_rng(0).normal(size=(300, 12)) + 5 * np.eye(3, 12)[y]
for precision in ("double", "mixed"):
    source = TELMOWAClassifier(hidden=HiddenLayer(64), precision=precision, random_state=0).fit(
        X, y
    )
    accuracy = source.adapt(X[:30] + 1, y[:30]).score(X + 1, y)
    print(f"{INSTRUCTION_SET}, {precision}: {accuracy:.1%}")
    assert accuracy > 0.9
