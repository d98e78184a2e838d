"""Selection and import of the core that is compiled for this processor."""

import os
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from .affinity import unbind_thread

INSTRUCTION_SETS = ("baseline", "avx2", "avx512")  # in ascending order


def select_instruction_set() -> str:
    """Return the best instruction set that the processor, TELM_OWA_ISA and the build all allow."""
    supported = import_module(".._cpu", __package__).get_best_instruction_set()
    limit = os.environ.get("TELM_OWA_ISA") or supported
    if limit not in INSTRUCTION_SETS:
        raise ValueError(f"TELM_OWA_ISA must be one of {INSTRUCTION_SETS}, got {limit!r}")
    allowed = INSTRUCTION_SETS[: min(map(INSTRUCTION_SETS.index, (supported, limit))) + 1]
    for name in reversed(allowed):
        if find_spec(f".._core_{name}", __package__):
            return name
    raise ImportError(f"this build of telm_owa has no core for any of {allowed}")


def import_core(instruction_set: str) -> ModuleType:
    with unbind_thread():
        return import_module(f".._core_{instruction_set}", __package__)
