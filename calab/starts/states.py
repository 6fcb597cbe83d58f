"""From the values in a pattern to the bytes in a rule's cells."""

import numpy as np

from calab.engine.automaton import Cells
from calab.errors import CalabError
from calab.formats.records import Pattern
from calab.rules.prologue import Prologue
from calab.rules.record import Rule


def cell_bytes(rule: Rule, pattern: Pattern) -> Cells:
    states = rule.prologue.states
    if states == Prologue.states:
        return pattern.cells
    if not pattern.numbered:
        _refuse_strange_bytes(rule, pattern)
        return pattern.cells
    if (highest := pattern.cells.max(initial=0)) >= len(states):
        raise CalabError(f"the pattern has cells in state {highest}, but {rule.name} has only {len(states)} states")
    return pattern.cells if _numbers_are_bytes(rule) else rule.byte_of[pattern.cells]


def state_numbers(rule: Rule, cells: Cells) -> Cells:
    """The other way, for a file."""
    numbers = cells if _numbers_are_bytes(rule) else rule.state_of[cells]
    if numbers.max(initial=0) >= len(rule.prologue.states):
        raise CalabError(f"some cells hold bytes that are no states of {rule.name}. Save them as .npy or .calab.")
    return numbers


def texture_planes(prologue: Prologue) -> int:
    return prologue.planes("texth") | prologue.planes("textv")


def with_textures(prologue: Prologue, cells: Cells, x: int, y: int) -> Cells:
    """Cells from (x, y), with their columns and rows counted in the texture planes."""
    if not (textures := texture_planes(prologue)):
        return cells
    height, width = cells.shape
    columns = np.arange(x, x + width) << prologue.texthb & prologue.planes("texth")
    rows = np.arange(y, y + height) << prologue.textvb & prologue.planes("textv")
    textured = cells & np.uint8(255 ^ textures)
    textured |= columns.astype(np.uint8)
    textured |= rows.astype(np.uint8)[:, None]
    return textured


def _numbers_are_bytes(rule: Rule) -> bool:
    states = rule.prologue.states
    return states == Prologue.states[: len(states)]


def _refuse_strange_bytes(rule: Rule, pattern: Pattern) -> None:
    """State numbers in an array would be taken for bytes, and run as other states. Under two states, odd is alive."""
    if _numbers_are_bytes(rule) or pattern.by_calab:
        return
    used = np.flatnonzero(np.bincount(pattern.cells.ravel()))
    if strange := sorted(set(used.tolist()) - set(rule.prologue.states)):
        raise CalabError(
            f"the pattern holds the byte {strange[0]}, which is no state of {rule.name}."
            " An array of state numbers becomes one of bytes through rule.byte_of[array]."
        )
