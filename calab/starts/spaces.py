"""Which space a world gets, and which spaces a rule can bear."""

from dataclasses import replace
from math import lcm

from calab.checks import checked_sides
from calab.engine.automaton import planes_after
from calab.engine.kernel import round_up
from calab.errors import CalabError
from calab.formats.records import Pattern
from calab.rules.languages import evaluator_of
from calab.rules.prologue import ROLES
from calab.rules.record import Rule
from calab.space import Background, Edges, Grid, Sides, Space
from calab.starts.provenance import grid_of, is_for
from calab.starts.start import own_pattern, scaling_of

DEFAULT_SIZE = (320, 200)
ENDLESS_NEEDS = "Endless space is for 2-D rules that have no chance or noise, and leave empty space alone."
SPACE_BEYOND = "edges: empty space lies beyond them"
"""A comment in a pattern that calab wrote, whose bounded plane is Golly's."""

_FULL_SURROUNDINGS = 0x1FF
"""In world types 0 and 1, the index of a cell in state 1 among eight others."""


def space_for(
    rule: Rule, size: Sides | None, pattern: Pattern | None, grid: Grid | None = None, *, soup: bool = False
) -> Space:
    """For the user's `pattern` or `soup`, or else the rule's own start.

    The first of these that there is decides the sides: `size`, a grid typed after the rule's name, `grid`, the grid
    of a pattern that was made for this rule, and what the rule and the pattern suggest.
    """
    if pattern and not grid and is_for(pattern, rule):
        grid = grid_of(pattern)
    grid = rule.grid or grid
    edges = usual_edges(rule)
    if grid and any(grid.sides):
        evaluator = evaluator_of(rule)
        if evaluator and evaluator.has_view and not evaluator.any_edges and grid.edges is not edges:
            raise CalabError(f"{rule.name} has world type 14, whose edges cannot be changed to those of {grid}")
        edges = edges_for(rule, grid, pattern)
    if size is not None:
        sides = checked_sides(size)
    elif grid:
        sides = grid.sides
    elif soup:
        sides = size_with_room(rule, edges)
    else:
        sides = _suggested_sides(rule, edges, pattern)
    return suited(rule, Space(*sides, edges, shift=grid.shift if grid else (0, 0)))


def usual_edges(rule: Rule) -> Edges:
    """Those of its world type, unless its evaluator asks for others."""
    evaluator = evaluator_of(rule)
    return (evaluator and evaluator.edges) or rule.prologue.world_type.edges


def suited(rule: Rule, space: Space) -> Space:
    """The space with history rows if the rule has them. One that the rule cannot run in is refused."""
    if space.endless and not can_be_endless(rule):
        raise CalabError(f"{rule.name} needs a size. {ENDLESS_NEEDS}")
    # The plane has no edges, so all planes are equal. Nor can space be told from dead cells without B0.
    if space.is_plane:
        space = replace(space, edges=Edges.WRAPPED)
    elif space.edges is Edges.BACKGROUND and not empty_space(rule).changes:
        space = replace(space, edges=Edges.DEAD)
    space = space.on(space.grid.checked())
    _check_edges(rule, space.edges)
    width, height = rounded(rule, space.edges, (space.width or 1, space.height or 1))
    if space.width not in (None, width) or space.height not in (None, height):
        across, down = tile_of(rule, space.edges)
        raise CalabError(
            f"{rule.name} repeats every {across}x{down} cells, so a wrapped world of {space} would break it"
            f" at the seam. The nearest good size is {width}x{height}."
        )
    return replace(space, history=rule.prologue.world_type.history)


def size_with_room(rule: Rule, edges: Edges, least: tuple[int, int] = (1, 1)) -> tuple[int, int]:
    """The rule's usual size, or a larger one if `least` needs that."""
    width, height = rule.prologue.size or DEFAULT_SIZE
    return rounded(rule, edges, (max(width, least[0]), max(height, least[1])))


def rounded(rule: Rule, edges: Edges, size: tuple[int, int]) -> tuple[int, int]:
    """Up to the next size that the rule can have."""
    across, down = tile_of(rule, edges)
    if edges is Edges.SPHERE:
        side = round_up(max(size), lcm(across, down))
        return side, side
    return round_up(size[0], across), round_up(size[1], down)


def tile_of(rule: Rule, edges: Edges = Edges.WRAPPED) -> tuple[int, int]:
    """After how many columns and rows its blocks and textures repeat. That matters only to edges that are joined."""
    prologue, kind = rule.prologue, rule.prologue.world_type
    if edges.open:
        return 1, 1
    across = lcm(kind.block[0], 1 << prologue.texthn)
    down = lcm(kind.block[1], 1 << prologue.textvn)
    return across, 1 if kind.history else down


def empty_space(rule: Rule) -> Background:
    """What the rule makes of it, from generation 0. Only a rule of two states can have B0."""
    if len(rule.prologue.states) != 2 or rule.lotteries:
        return Background()
    if evaluator := evaluator_of(rule):
        successors = evaluator.uniform
    elif rule.prologue.worldtype in (0, 1):
        successors = rule.entries[0], rule.entries[_FULL_SURROUNDINGS]
    else:
        return Background()
    return Background(successors=successors) if successors in ((1, 0), (1, 1)) else Background()


def can_be_endless(rule: Rule) -> bool:
    """Whether empty space stays uniform under it, and a change travels at a known speed."""
    prologue, kind = rule.prologue, rule.prologue.world_type
    if kind.history or any(map(prologue.planes, ROLES)):
        return False
    if evaluator := evaluator_of(rule):
        return evaluator.reach is not None
    # Even with settings that leave nothing to chance, or a slider or a sweep would change the rule's space.
    if rule.lotteries or not rule.automaton.deterministic:
        return False
    stays_empty = planes_after(rule.automaton, planes=0) == 0  # whatever the parities that it sees
    return empty_space(rule).changes or (stays_empty and not rule.alive[0])


def reach_of(rule: Rule) -> int:
    """How far a change can travel in a generation, under a rule that can be endless."""
    if evaluator := evaluator_of(rule):
        return evaluator.reach or 1
    return max(1, *rule.automaton.neighbourhood.reach)


def _suggested_sides(rule: Rule, edges: Edges, given: Pattern | None) -> Sides:
    pattern = given or own_pattern(rule)
    if not pattern or (not given and scaling_of(pattern)):
        return size_with_room(rule, edges)
    if given and _is_for_the_plane(given) and can_be_endless(rule):
        return None, None
    width, height = size_with_room(rule, edges, pattern.size)
    across, down = rule.prologue.grows
    return None if across else width, None if down else height


def _is_for_the_plane(pattern: Pattern) -> bool:
    """As in Golly, a header that has a rule and no grid means the plane."""
    if not pattern.rule:
        return False
    return ":" not in pattern.rule or pattern.rule.replace(" ", "").upper().endswith((":T0,0", ":P0,0"))


def edges_for(rule: Rule, grid: Grid, pattern: Pattern | None = None) -> Edges:
    """As in Golly, empty space lies beyond a bounded plane. MCell's and calab's own end in dead cells."""
    has_dead_edges = pattern and (pattern.by_calab or pattern.true_states) and SPACE_BEYOND not in pattern.comments
    if grid.edges is Edges.DEAD and empty_space(rule).changes and not has_dead_edges:
        return Edges.BACKGROUND
    return grid.edges


def _check_edges(rule: Rule, edges: Edges) -> None:
    if edges is Edges.WRAPPED or edges.open:
        return
    if rule.prologue.world_type.history:
        raise CalabError(f"{rule.name} is one-dimensional, so it cannot have {edges.description} edges")
    if (evaluator := evaluator_of(rule)) and not evaluator.any_edges:
        raise CalabError(
            f"{rule.name} cannot have {edges.description} edges, as its evaluator knows only open and wrapped ones"
        )
