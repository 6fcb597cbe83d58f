"""What a picture means under a rule.

In calab's own pictures, and in those that were indexed to match a rule, a pixel's number is the cell's byte. An
ordinary picture is ink on a background, which is dead. Each other colour is the state that looks most like it.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from calab import formats
from calab.errors import CalabError
from calab.formats.records import Palette, Pattern, Pixels
from calab.rules import library
from calab.rules.record import Rule

MANY_STATES = 17
"""Under a rule with so many, the shades of a grey picture are amounts, such as of heat."""
ALIKE = 32
"""Colours nearer than this pass for the same."""

Numbers = NDArray[np.intp]


def for_rule(pattern: Pattern, rule: Rule) -> Pattern:
    """The pattern with the bytes that its pixels stand for. Any other kind of pattern stays as it is."""
    if pattern.pixels in (None, Pixels.BYTES) or pattern.palette is None:
        return pattern
    if pattern.pixels is Pixels.FULL_PALETTE and _is_calabs(pattern.palette, rule):
        return replace(pattern, pixels=Pixels.BYTES)  # a frame of a film, or one from before pictures were signed
    cells = pattern.cells
    used = np.flatnonzero(np.bincount(cells.ravel()))
    border = np.concatenate([cells[0], cells[-1], cells[:, 0], cells[:, -1]])
    background = int(np.bincount(border).argmax())
    if _numbers_are_bytes(pattern, used, background, rule):
        return replace(pattern, pixels=None)
    states = np.zeros(256, np.uint8)
    states[used] = _nearest_states(pattern.palette[used], pattern.palette[background], rule)
    return replace(pattern, body=states[cells], palette=None, pixels=None)


def _is_calabs(palette: Palette, rule: Rule) -> bool:
    if np.array_equal(palette, rule.palette):  # type: ignore[arg-type]
        return True
    for path in library.files(library.PALETTES):
        with suppress(CalabError):
            if np.array_equal(palette, formats.read_palette(path)[rule.state_of]):
                return True
    return False


def _numbers_are_bytes(pattern: Pattern, used: Numbers, background: int, rule: Rule) -> bool:
    assert pattern.palette is not None
    if pattern.pixels is Pixels.TRUE_COLOUR:
        return False
    paper = pattern.palette[background]
    on_paper = len(used) <= 2 and (paper.min() > 240 or paper.max() < 15)
    if background and (on_paper or pattern.pixels is Pixels.FEW_COLOURS):
        return False
    states = _states_of(rule)
    if len(states) >= MANY_STATES or (pattern.pixels is Pixels.FULL_PALETTE and not on_paper):
        states = np.array(rule.prologue.states)
    return bool(np.isin(used, states).all())


def _states_of(rule: Rule) -> Numbers:
    """The bytes that it declares, or else those that its table gives."""
    if rule.code or len(rule.prologue.states) < 256:
        return np.array(rule.prologue.states)
    given = rule.lotteries.states if rule.lotteries else rule.automaton.entries
    return np.flatnonzero(np.bincount(np.append(given, 0)))


def _nearest_states(colours: Palette, background: Palette, rule: Rule) -> Numbers:
    def distances(one: Palette, other: Palette) -> NDArray[np.float64]:
        return np.asarray(np.linalg.norm(one.astype(float) - other, axis=-1))

    states = _states_of(rule)[1:]
    if rule.palette is None or not len(states):
        return np.zeros(len(colours), np.intp)
    from_background = distances(colours, background)
    from_states = distances(colours[:, None], rule.palette[states])
    faint = from_background <= from_background.max() / 2
    in_its_colours = distances(background, rule.palette[0]) < ALIKE
    if in_its_colours:  # some of which may be dark
        faint &= from_background <= from_states.min(axis=1)
    living = [state for state in states if rule.alive[state]]
    plain_ink = (np.ptp(colours[~faint], axis=1) < ALIKE).all() and from_states[~faint].min(initial=255) > 0
    plain_ink |= len(colours) == 2 and not in_its_colours
    if plain_ink and living and (len(colours) <= 2 or len(states) < MANY_STATES):  # it just means "alive"
        return np.where(faint, 0, living[0])
    return np.where(faint, 0, states[from_states.argmin(axis=1)])
