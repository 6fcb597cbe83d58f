"""Von Neumann's automaton of 29 states, and Renato Nobili's and Tim Hutton's of 32, numbered as in Golly.

    0        ground
    1 to 8   sensitised: a cell under construction, which has been sent the bits 1, 10, 11, 100, 101, 110, 111 or 1000
    9 to 16  ordinary transmission, pointing east, north, west or south: quiet, and then excited
    17 to 24 special transmission, likewise
    25 to 28 confluent: quiet, excited next, excited now, and both
    29 to 31 confluent, and passing on a signal that crosses it: across, up or down, and both ways

Directions are numbered anticlockwise from east, so adding one to a direction is a left turn.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from calab.rules.golly import trees
from calab.rules.golly.trees import Summaries as States

GROUND, ORDINARY, SPECIAL, CONFLUENT, CROSSED = 0, 9, 17, 25, 28
EXCITED = 4
"""Added to a transmission state."""
SIDES = ("e", "n", "w", "s")

_BUILT = [(0, 1), (2, 3), (4, 5), (6, 7), (8, 11), (12, 17), (18, 19), (20, 25), (9, 10)]
"""What ground and each sensitised state become, on being sent a 0 and a 1."""


class _Around:
    """Many neighbourhoods at once. Each array is indexed [side, neighbourhood], or just by neighbourhood."""

    def __init__(self, states: States) -> None:
        self.states = states
        sides = np.arange(4)[:, None]
        inwards = (sides + 2) % 4
        self.ordinary_quiet = states == ORDINARY + inwards
        self.ordinary = states == ORDINARY + EXCITED + inwards
        self.special = states == SPECIAL + EXCITED + inwards
        self.confluent = np.isin(states, (27, 28, 31)) | (states == CROSSED + 1 + sides % 2)
        """Those three send the cell a signal."""
        self.transmitters = (states >= ORDINARY) & (states < CONFLUENT)
        self.outputs = self.transmitters & ((states - ORDINARY) % 4 != inwards)

    @cached_property
    def is_crossing(self) -> States:
        """Whether there is one input across and one upright, with an output opposite each."""
        inputs = self.ordinary | self.ordinary_quiet
        through = inputs & np.roll(self.outputs, 2, axis=0)
        return _any(through[::2]) & _any(through[1::2])

    def excites(self, senders: States, direction: int) -> States:
        """Whether a transmission cell gets a signal. It takes none from the side to which it points."""
        return _any(np.delete(senders | self.confluent, direction, axis=0))


def _any(sides: States) -> States:
    return np.asarray(sides.any(axis=0))


def _von_neumann(own: int, around: _Around) -> States:
    if own < ORDINARY:
        return np.take(_BUILT[own], _any(around.ordinary | around.special))
    if own < CONFLUENT:
        direction = (own - ORDINARY) % 4
        kind, kin, foes = ORDINARY, around.ordinary, around.special
        if own >= SPECIAL:
            kind, kin, foes = SPECIAL, around.special, around.ordinary
        return np.where(_any(foes), GROUND, kind + direction + EXCITED * around.excites(kin, direction))
    all_excited = _any(around.ordinary) & ~_any(around.ordinary_quiet)
    return np.where(_any(around.special), GROUND, CONFLUENT + 2 * (own in (26, 28)) + all_excited)


def _crossing(around: _Around) -> States:
    across, upright = _any(around.ordinary[::2]), _any(around.ordinary[1::2])
    return np.where(_any(around.special), GROUND, np.where(across | upright, CROSSED + across + 2 * upright, CONFLUENT))


def _nobili(own: int, around: _Around) -> States:
    """A confluent cell with two inputs and two outputs lets signals cross. One with no outputs keeps its signal."""
    plain = _von_neumann(own, around)
    if own < CONFLUENT:
        return plain
    keeps = (own <= CROSSED) & ~_any(around.outputs) & ~_any(around.special) & (plain != 26) & (plain != 28)
    return np.select([around.is_crossing, keeps], [_crossing(around), own], plain)


def _hutton(own: int, around: _Around) -> States:
    """Crossings much like Nobili's, and an arm that builds relative to its own direction, and then draws back."""
    if own < ORDINARY:
        return _built_by_an_arm(own, around)
    if own < SPECIAL:
        return _tip_of_an_arm(own, around)
    if SPECIAL + EXCITED <= own < CONFLUENT:
        return _tip_sending_a_0(own, around)
    plain = _von_neumann(own, around)
    if own < CONFLUENT:
        return plain
    two_and_two = (around.outputs.sum(axis=0) == 2) & around.transmitters.all(axis=0)  # the others point inwards
    crosses = (own > CROSSED) | (own == CONFLUENT) & two_and_two
    return np.where(crosses, _crossing(around), plain)


def _built_by_an_arm(own: int, around: _Around) -> States:
    """An ordinary signal is a 1, and a special one a 0. So either tells the direction in which the arm points."""
    senders = np.roll(around.ordinary | around.special, 2, axis=0)  # by the direction in which they point
    direction = senders.argmax(axis=0)
    first_is_special = np.choose(direction, np.roll(around.special, 2, axis=0))

    def turned(kind: int, turns: int) -> States:
        return np.asarray(kind + (direction + turns) % 4)

    after_0: list[States | int] = [turned(ORDINARY, 0), 2, 4, 6, 8]
    after_0 += [turned(ORDINARY, 3), turned(SPECIAL, 1), turned(SPECIAL, 3), turned(ORDINARY, 0)]
    after_1: list[States | int] = [1, 3, 5, 7, turned(ORDINARY, 2)]
    after_1 += [turned(SPECIAL, 0) + 8 * first_is_special, turned(SPECIAL, 2), CONFLUENT, turned(ORDINARY, 1)]
    with_no_arm = [0, 2, 4, 6, 8, 7, 17, 15, 8]
    return np.select([_any(around.ordinary), _any(around.special)], [after_1[own], after_0[own]], with_no_arm[own])


def _tip_of_an_arm(own: int, around: _Around) -> States:
    """An ordinary cell vanishes as it finishes the one ahead. In place of a 0, it sends a special signal."""
    direction = (own - ORDINARY) % 4
    ahead = around.states[direction]
    fed = around.excites(around.ordinary, direction)
    is_excited = own >= ORDINARY + EXCITED
    finishes = fed & np.isin(ahead, (4 if is_excited else 5, 8, *range(SPECIAL, SPECIAL + EXCITED)))
    cases: list[tuple[States, States | int]] = [(_any(around.special) | finishes, GROUND)]
    if is_excited:
        cases += [(ahead == 7, fed.astype(int)), (~fed & (ahead <= 3), SPECIAL + EXCITED + direction)]
    return trees.first_of(cases, _von_neumann(own, around))


def _tip_sending_a_0(own: int, around: _Around) -> States:
    """An excited special cell that points at one under construction, with an ordinary one behind it."""
    direction = (own - ORDINARY) % 4
    ahead = around.states[direction]
    early, late = (ahead >= 1) & (ahead <= 4), (ahead >= 5) & (ahead <= 8)
    cases: list[tuple[States, States | int]] = [
        (ahead == GROUND, SPECIAL + direction + EXCITED * _any(around.special)),
        (early & _any(around.ordinary), ORDINARY + EXCITED + direction),
        (early & _any(around.ordinary_quiet), own),
        (late & _any(around.ordinary_quiet) & ~_any(around.ordinary), ORDINARY + direction),
    ]
    return trees.first_of(cases, _von_neumann(own, around))


class Machine(NamedTuple):
    name: str
    states: int
    law: Callable[[int, _Around], States]

    def tree(self) -> trees.Tree:
        """The summary is the four neighbours' states, a byte each."""

        def add(summaries: States, side: str, states: States) -> States:
            number = SIDES.index(side)
            return np.asarray(summaries | _standing_for(states, number) << 8 * number)

        def result(summaries: States, own_states: States) -> States:
            around = _Around(summaries.T >> 8 * np.arange(4)[:, None] & 255)
            return np.column_stack([self.law(own, around) for own in own_states.tolist()])

        return trees.folded(SIDES, self.states, add, result)

    @property
    def state_names(self) -> tuple[str, ...]:
        sensitised = [f"sensitised {bits}".strip() for bits in ("", "0", "1", "00", "01", "10", "11", "000")]
        transmission = [
            f"{kind} {direction}{excited}"
            for kind in ("ordinary", "special")
            for excited in ("", ", excited")
            for direction in ("east", "north", "west", "south")
        ]
        confluent = ["confluent", "confluent, excited next", "confluent, excited", "confluent, excited now and next"]
        crossing = ["crossing, excited across", "crossing, excited upright", "crossing, excited both ways"]
        return ("ground", *sensitised, *transmission, *confluent, *crossing)[: self.states]

    @property
    def colours(self) -> list[tuple[int, int, int]]:
        """From state 1: reds under construction, blue and green for ordinary cells, pinks for special, and yellows."""
        sensitised = [(255, 40 + 18 * step, 30) for step in range(8)]
        kinds = [(60, 90, 230), (60, 220, 90), (200, 70, 110), (230, 120, 255)]
        transmission = [(red + 8 * turn, green + 8 * turn, blue) for red, green, blue in kinds[:3] for turn in range(4)]
        transmission += [kinds[3]] * 4
        confluent = [(200, 180, 70), (120, 230, 220), (255, 255, 120), (255, 255, 255), *[(255, 200, 150)] * 3]
        return [*sensitised, *transmission, *confluent][: self.states - 1]


def _standing_for(states: States, side: int) -> States:
    """For each state on that side, the first that none of the three rules can tell from it."""
    around = _Around(np.tile(states, (4, 1)))
    seen = [each[side] for each in (around.ordinary_quiet, around.ordinary, around.special, around.confluent)]
    seen += [around.outputs[side], (states - SPECIAL) // 4 == 0, np.digitize(states, [1, 4, 5, 6, 7, 8, 9])]
    _, firsts, kinds = np.unique(np.column_stack(seen), axis=0, return_index=True, return_inverse=True)
    return np.asarray(firsts[kinds.ravel()])


_JVN, _NOBILI, _HUTTON = (
    Machine("JvN29", 29, _von_neumann),
    Machine("Nobili32", 32, _nobili),
    Machine("Hutton32", 32, _hutton),
)
MACHINES = {
    "jvn29": _JVN,
    "jvn-29": _JVN,
    "nobili32": _NOBILI,
    "jvn-32": _NOBILI,
    "hutton32": _HUTTON,
    "modjvn-32": _HUTTON,
}
"""By their names in lower case, and by those in Golly's older files."""
