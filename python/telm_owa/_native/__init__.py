"""The compiled core, as `core`."""

from typing import TYPE_CHECKING

from .loader import INSTRUCTION_SETS, import_core, select_instruction_set

__all__ = ["INSTRUCTION_SET", "INSTRUCTION_SETS", "core"]

INSTRUCTION_SET = select_instruction_set()
if TYPE_CHECKING:
    from . import _core as core
else:
    core = import_core(INSTRUCTION_SET)
