"""Generation 0: the pattern (or a soup in plane 0), then the seed planes, then the textures."""

import re
from dataclasses import dataclass

import numpy as np

from calab import formats
from calab.checks import checked_size
from calab.engine.automaton import Cells, planes_in, planes_used
from calab.engine.kernel import round_up
from calab.engine.noise import START_STREAMS, random_bits
from calab.errors import CalabError, in_file
from calab.formats.records import Pattern
from calab.rules import library
from calab.rules.golly.notation import looks_like_rulestring
from calab.rules.prologue import Prologue
from calab.rules.record import Rule
from calab.space import Window
from calab.starts.plane import Plane, centred

DEFAULT_SIZE = (320, 200)
_SCALE = re.compile(r"scale:\s*(stretch|fit|shrink)\b", re.I)
"""A comment by which a rule's own pattern asks to fill the world, to fit in it, or only to shrink if it must."""


@dataclass(frozen=True, eq=False)
class Start:
    """The first cells of a world, made a window at a time."""

    prologue: Prologue
    size: tuple[int, int]
    seed: int
    seeded: int
    """The rule's seed planes, less any that hold the user's own cells."""
    picture: Cells | None = None
    place: Window = Window(0, 0, 0, 0)  # noqa: RUF009
    """Where the picture goes. It is scaled to this."""
    plane: Plane = Plane((0, 0))  # noqa: RUF009

    @classmethod
    def plan(cls, rule: Rule, size: tuple[int, int] | None, seed: int, pattern: Pattern | None) -> "Start":
        """The start for the user's `pattern` or else the rule's own, in the user's `size` or else a good one."""
        prologue, scale, grows = rule.prologue, None, (False, False)
        seeded = prologue.planes("rseed")
        if pattern is None and (pattern := own_pattern(rule)):
            scale = next((match[1].lower() for line in pattern.comments if (match := _SCALE.match(line))), None)
        elif pattern:
            seeded = 0 if pattern.by_calab else seeded & ~planes_used(cell_bytes(rule, pattern))
            grows = grows if size else _growth(rule, pattern)
        if pattern is None:
            size = world_size(rule, size)
            return cls(prologue, size, seed, seeded, plane=Plane(centred(size)))
        if prologue.bounded and prologue.size and not size:
            sides = zip(prologue.size, pattern.cells.shape[::-1], grows, strict=True)
            size = checked_size([max(side, least) if endless else side for side, least, endless in sides])
        height, width = pattern.cells.shape
        size = world_size(rule, size, (1, 1) if scale else (width, height))
        place = _place(prologue, pattern, size, scale)
        x, y = (
            corner - at if endless else middle
            for corner, at, endless, middle in zip(
                pattern.position or (0, 0), place, grows, centred(size), strict=False
            )
        )
        # Golly stores whatever differs from the background, which under B0 may be alive.
        relative = pattern.numbered and rule.has_b0 and not holds_true_states(pattern, rule)
        background = int(relative and (rule.has_s8 or pattern.odd))
        return cls(
            prologue, size, seed, seeded, cell_bytes(rule, pattern, background), place, Plane((x, y), grows, background)
        )

    @property
    def planes(self) -> int:
        """The planes that it uses."""
        pictured = 1 if self.picture is None else planes_used(self.picture)
        return pictured | self.seeded | self.prologue.planes("texth") | self.prologue.planes("textv")

    def cells(self, strip: Window) -> Cells:
        """Some whole rows."""
        prologue, cells = self.prologue, np.full((strip.height, strip.width), self.plane.first_background, np.uint8)
        densities = {0: 0.5} if self.picture is None else {}
        densities |= dict.fromkeys(planes_in(self.seeded), prologue.rseedp / 510)
        if self.picture is not None and self.picture.size:
            x, y, width, height = self.place
            rows = np.arange(max(y, strip.y), min(y + height, strip.y + strip.height))
            part = self.picture[_nearest(rows - y, height, len(self.picture))]
            if width != part.shape[1]:
                part = part.take(_nearest(np.arange(width), width, part.shape[1]), axis=1)
            cells[rows - strip.y, x : x + width] = part
        # A 1-D world has no past yet, so only its top row is random.
        living = range(strip.y, 1 if prologue.world_type.history else strip.y + strip.height)
        for plane, density in densities.items():
            bits = random_bits(self.seed, 0, START_STREAMS + plane, living, strip.width, density)
            cells[: len(living)] &= np.uint8(255 ^ 1 << plane)
            cells[: len(living)] |= bits * np.uint8(1 << plane)
        return with_textures(prologue, cells, 0, strip.y)


def own_pattern(rule: Rule) -> Pattern | None:
    """The start that its prologue asks for, if any. A soup in place of a missing one would be another experiment."""
    if (name := rule.prologue.patreq) and not rule.pattern:
        with in_file(rule.path):
            return formats.read_pattern(library.find(library.PATTERNS, name, beside=rule.path))
    return rule.pattern


def holds_true_states(pattern: Pattern, rule: Rule) -> bool:
    """calab's first release wrote Larger than Life so, where Golly would not."""
    unsigned = pattern.signature is not None and not pattern.signature["signed"]
    return pattern.true_states or (unsigned and rule.code is not None)


def with_textures(prologue: Prologue, cells: Cells, x: int, y: int) -> Cells:
    """Cells from (x, y), with their columns and rows counted in the texture planes."""
    across, down = prologue.planes("texth"), prologue.planes("textv")
    if not across | down:
        return cells
    columns = (np.arange(x, x + cells.shape[1]) << prologue.texthb & across).astype(np.uint8)
    rows = (np.arange(y, y + cells.shape[0]) << prologue.textvb & down).astype(np.uint8)
    return cells & np.uint8(255 ^ across ^ down) | columns | rows[:, None]


def cell_bytes(rule: Rule, pattern: Pattern, background: int = 0) -> Cells:
    states = rule.prologue.states
    if states == Prologue.states:
        return pattern.cells
    if not pattern.numbered:
        _refuse_strange_bytes(rule, pattern)
        return pattern.cells
    if (highest := pattern.cells.max(initial=0)) >= len(states):
        raise CalabError(f"the pattern has cells in state {highest}, but {rule.name} has only {len(states)} states")
    if states == Prologue.states[: len(states)]:
        return pattern.cells ^ np.uint8(1) if background else pattern.cells
    return rule.byte_of[pattern.cells]


def _refuse_strange_bytes(rule: Rule, pattern: Pattern) -> None:
    """State numbers in an array would be taken for bytes, and run as other states. Under two states, odd is alive."""
    states = rule.prologue.states
    if states != Prologue.states[: len(states)] and not pattern.by_calab:
        used = np.flatnonzero(np.bincount(pattern.cells.ravel()))
        if strange := sorted(set(used.tolist()) - set(states)):
            raise CalabError(
                f"the pattern holds the byte {strange[0]}, which is no state of {rule.name}."
                " An array of state numbers becomes one of bytes through rule.byte_of[array]."
            )


def _growth(rule: Rule, pattern: Pattern) -> tuple[bool, bool]:
    """A world grows if its rule says so, or if the pattern was made for the plane and the rule can bear it."""
    name = pattern.rule or ""
    # calab writes its own rules' names in lower case and with their grid. Golly's have capitals, or are rulestrings.
    for_the_plane = ":" not in name and (name != name.lower() or looks_like_rulestring(name))
    grows = rule.prologue.grows if rule.prologue.bounded or not for_the_plane else (True, True)
    if rule.reach is None:
        if any(rule.prologue.grows):
            raise CalabError(f"{rule.name} does not leave empty space alone, so it needs a size")
        return False, False
    return grows


def world_size(rule: Rule, given: tuple[int, int] | None, least: tuple[int, int] = (1, 1)) -> tuple[int, int]:
    """The `given` size, checked, or else a good one that has room for `least`."""
    across, down = rule.prologue.tile
    width, height = given or map(max, rule.prologue.size or DEFAULT_SIZE, least)
    good = round_up(width, across), round_up(height, down)
    if width < least[0] or height < least[1]:
        raise CalabError(
            f"the pattern is {least[0]}x{least[1]}, which does not fit in a world of {width}x{height}."
            " Give a larger size, or none."
        )
    if given and given != good:
        raise CalabError(
            f"{rule.name} repeats every {across}x{down} cells, so a wrapped world of {width}x{height} would break it"
            f" at the seam. The nearest good size is {good[0]}x{good[1]}."
        )
    return good


def _place(prologue: Prologue, pattern: Pattern, size: tuple[int, int], scale: str | None) -> Window:
    """Where the pattern says, if it fits there; else in the middle, or at the top of a 1-D world."""
    (height, width), (across, down) = pattern.cells.shape, size
    if scale == "stretch":
        return Window(0, 0, across, down)
    if scale and pattern.cells.size:
        factor = min(across / width, down / height, 1 if scale == "shrink" else np.inf)
        width, height = max(1, round(width * factor)), max(1, round(height * factor))
    x, y = (
        ((across - width) // 2, (down - height) // 2) if scale else (across // 2 - width // 2, down // 2 - height // 2)
    )
    if pattern.position:
        wanted = across // 2 + pattern.position[0], down // 2 + pattern.position[1]
        x, y = (
            (wanted[0] if 0 <= wanted[0] <= across - width else x),
            (wanted[1] if 0 <= wanted[1] <= down - height else y),
        )
    return Window(x, 0 if prologue.world_type.history else y, width, height)


def _nearest(places: np.ndarray, length: int, source_length: int) -> np.ndarray:
    """For places along `length` cells, the cell under the middle of each along `source_length`."""
    return np.asarray((2 * places + 1) * source_length // (2 * length))
