"""Whether a per-cell function could tell in which order it is called, judging by what it does with its arrays.

It cannot if each array is either only read, as in `heat[y - 1, x]`, or used only at the cell's own place, as in
`age[y, x] += 1`. Whatever is not plainly one of those counts as a yes. This reads bytecode, since a function need not
have a source, and its file may have changed.
"""

import dis
import inspect
from collections.abc import Collection, Sequence
from typing import NamedTuple

from calab.evaluators.base import Function

_OWN_PLACE = [("LOAD", "y"), ("LOAD", "x"), ("BUILD_TUPLE", 2)]
_ON_AN_ITEM = ("ITEM", "STORE_SUBSCR", "COPY")


class _Step(NamedTuple):
    """An instruction, in terms that are the same for every version of Python."""

    name: str
    value: object
    effect: int
    """On the height of the stack."""


def minds_order(function: Function, arrays: Collection[str]) -> bool:
    code = inspect.unwrap(function).__code__
    if set(arrays) & set(code.co_cellvars) or "slice" in code.co_names:
        return True
    steps = [step for instruction in dis.get_instructions(code) for step in _steps_of(instruction)]
    stored = {step.value for step in steps if step.name == "STORE"}
    has_place = {"x", "y"} <= set(code.co_varnames[: code.co_argcount]) - stored
    for array in arrays:
        uses = [steps[number + 1 :] for number, step in enumerate(steps) if step[:2] == ("LOAD", array)]
        uses = [use for use in uses if use[0][:2] != ("LOAD_ATTR", "shape")]
        if not (all(map(_reads_a_number, uses)) or (has_place and all(map(_is_at_own_place, uses)))):
            return True
    return False


def _is_at_own_place(use: Sequence[_Step]) -> bool:
    return [step[:2] for step in use[:3]] == _OWN_PLACE and use[3].name in _ON_AN_ITEM


def _reads_a_number(use: Sequence[_Step]) -> bool:
    """Whether what follows is `[one, other]`, with no slice."""
    above = 0
    for number, step in enumerate(use):
        above += step.effect
        if step.name in ("JUMP", "BUILD_SLICE") or isinstance(step.value, slice):
            return False
        if above <= 0:
            return step.name == "ITEM" and number > 0 and use[number - 1][:2] == ("BUILD_TUPLE", 2)
    return False


def _steps_of(instruction: dis.Instruction) -> list[_Step]:
    name, value = instruction.opname, instruction.argval
    if "_FAST" in name:  # newer Pythons join two in one
        kinds = [word for word in name.split("_") if word in ("LOAD", "STORE")]
        variables = value if isinstance(value, tuple) else (value,)
        return [_Step(kind, each, 1 if kind == "LOAD" else -1) for kind, each in zip(kinds, variables, strict=False)]
    if name == "LOAD_CONST" and isinstance(value, tuple) and set(map(type, value)) == {int}:
        name, value = "BUILD_TUPLE", len(value)
    if name == "BINARY_SUBSCR" or (name == "BINARY_OP" and instruction.argrepr == "[]"):
        name = "ITEM"
    elif "JUMP" in name:
        name = "JUMP"
    return [_Step(name, value, dis.stack_effect(instruction.opcode, instruction.arg, jump=False))]
