"""From a rulestring or a `.rule` file to a Rule: a table where one can hold it, or else an evaluator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from calab.errors import CalabError, in_file
from calab.formats.files import read_source
from calab.rules import library, settings
from calab.rules.assembly import with_requests, with_table
from calab.rules.code import Code
from calab.rules.golly import larger, notation, rulefile, trees
from calab.rules.golly.notation import BIT, ORDER, Larger, LifeLike, Wolfram
from calab.rules.program import Program
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.worldtypes import WORLD_TYPES, WRAPPED
from calab.worldtypes.evaluators import Evaluator

UNNAMED = Path("rulestring.rule")
MOST_TABLE_STATES = 128
"""In a table only state 1 may be odd, as neighbours see plane 0. So the others are doubled."""
_EMBERS = [(255, 244, 200), (255, 170, 60), (226, 70, 70), (120, 50, 150), (40, 40, 110)]


def from_source(source: str, path: Path, given: Mapping[str, Any]) -> Rule:
    """The text is a `.rule` file, or just a rulestring."""
    settings.resolve((), given)
    with in_file(None if path == UNNAMED else path):
        if "@" in source:
            return _from_file(source, path)
        text, grid = notation.split_grid(source)
        parsed = notation.parse(text)
        if isinstance(parsed, Wolfram) and not grid:
            return _line(parsed, source, path)
        return replace(_from_string(parsed, source, path), grid=grid)


def evaluator(source: str, path: Path) -> Evaluator:
    if "@" in source:
        return trees.as_evaluator(_tree(source))
    match notation.parse(notation.split_grid(source)[0]):
        case Larger() as rule:
            return larger.as_evaluator(rule)
        case LifeLike() as rule:
            return trees.as_evaluator(_generations_tree(rule))
    raise CalabError("this rule needs no evaluator", path)


def _made(name: str, source: str, path: Path, states: Sequence[int], table: bytes | None, **requests: Any) -> Rule:
    """With no table, it runs through this module's `evaluator`."""
    if table is None:
        requests |= dict(worldtype=WRAPPED, ocodereq="golly")
    alive = [states[state] for state in requests.pop("alive", None) or range(1, len(states))]
    prologue = Prologue.of(dict(states=states, alive=alive, grows=(True, True)) | requests)
    rule = with_requests(
        Rule(
            name, prologue, b"", source=source, path=path, code=None if table else Code("golly", Program(source, path))
        )
    )
    if len(states) > 2 and rule.palette is not None:
        shades = np.linspace(0, len(_EMBERS) - 1, len(states) - 1)
        rule.palette[list(states[1:])] = np.transpose(
            [np.interp(shades, range(len(_EMBERS)), each) for each in np.transpose(_EMBERS)]
        )
    return with_table(rule, table or bytes(65536))


def _arguments(worldtype: int) -> dict[str, Any]:
    return {argument.name: argument.of(np.arange(65536)) for argument in WORLD_TYPES[worldtype].arguments}


def _line(rule: Wolfram, source: str, path: Path) -> Rule:
    seen = _arguments(3)
    table = rule.number >> (4 * seen["l1"] + 2 * seen["self"] + seen["r1"]) & 1
    return _made(rule.name, source, path, (0, 1), table.astype(np.uint8).tobytes(), worldtype=3, grows=(False, False))


def _from_string(rule: LifeLike | Wolfram | Larger, source: str, path: Path) -> Rule:
    if isinstance(rule, Wolfram):  # as Golly has it: on a plane, with each generation a row lower
        if rule.number % 2:
            raise CalabError(f"{rule.name} is odd, so it would fill a plane. Give it with no suffix, as a 1-D world.")
        around = np.arange(512)
        rule = LifeLike(rule.name, (around & BIT["self"] | rule.number >> (around >> 6) & 1) > 0)
    if isinstance(rule, Larger) or rule.states > MOST_TABLE_STATES:
        return _made(rule.name, source, path, range(rule.states), None)
    seen, states = _arguments(1), [0, 1, *range(2, 2 * rule.states - 2, 2)]
    own, fires = seen["oldstate"], rule.fires[sum(seen[name] * BIT[name] for name in ORDER)]
    older = np.where(own & 1, 2, own + 2)
    table = np.where(fires & ((own == 0) | (own & 1 == 1)), 1, np.where((own > 0) & (older <= states[-1]), older, 0))
    return _made(rule.name, source, path, states, table.astype(np.uint8).tobytes())


def _generations_tree(rule: LifeLike) -> trees.Tree:
    order, others, last = (*notation.RING, "self"), (1 << rule.states) - 1, rule.states - 1
    transitions = [
        trees.Transition(tuple(2 if around & BIT[name] else 1 if name == "self" else others ^ 2 for name in order), 1)
        for around in np.flatnonzero(rule.fires)
    ]
    transitions += [
        trees.Transition((*[others] * 8, 1 << state), (state + 1) * (state < last)) for state in range(1, rule.states)
    ]
    return trees.from_transitions(order, rule.states, transitions)


@lru_cache(maxsize=4)
def _tree(source: str) -> trees.Tree:
    return rulefile.tree_of(rulefile.read(source))


def _from_file(source: str, path: Path) -> Rule:
    file, tree = rulefile.read(source), _tree(source)
    # Golly's own copy of a stock rule does not say who is alive.
    twin = library.STOCK / library.RULES.folder / path.name
    alive = rulefile.alive_of(file, tree.states)
    if alive is None and twin.is_file():
        alive = [
            state for state in rulefile.alive_of(rulefile.read(read_source(twin)), 256) or [] if state < tree.states
        ]
    if fitted := trees.as_table(tree):
        neighbourhood, table, states = fitted
        rule = _made(file.name, source, path, states, table, ocodereq=neighbourhood, alive=alive)
    else:
        rule = _made(file.name, source, path, range(tree.states), None, alive=alive)
    assert rule.palette is not None
    palette = rulefile.coloured(file, rule.palette[rule.byte_of], tree.states)[rule.state_of]
    return replace(rule, description=file.description, palette=palette)
