"""What a window may know about a world without asking its thread."""

from dataclasses import dataclass
from functools import cached_property

from calab.formats.records import Palette
from calab.lab.tilings import Tiling, tiling_of
from calab.rules.record import Rule
from calab.space import Space
from calab.world import World


@dataclass(frozen=True, eq=False)
class Facts:
    """What holds for a world from one generation to the next."""

    rule: Rule
    space: Space
    seed: int
    layers: list[str]
    palette: Palette

    @classmethod
    def of(cls, world: World) -> "Facts":
        return cls(world.rule, world.space, world.seed, world.layer_names, world.palette)

    @cached_property
    def tiling(self) -> Tiling:
        return tiling_of(self.rule)
