"""What `identify` says of a pattern."""

from dataclasses import dataclass, field

from calab.objects.species import OSCILLATOR, SPACESHIP, STILL_LIFE, Species

GUN, PUFFER, GUN_OR_PUFFER = "gun", "puffer", "gun or puffer"
DIES, SETTLES, UNKNOWN = "dies", "settles", "unknown"
_OBJECTS_SHOWN = 12


@dataclass(frozen=True)
class Identity:
    """Generations count from the pattern as it was given. Whatever does not apply to its kind is None."""

    kind: str
    period: int | None = None
    dx: int | None = None
    dy: int | None = None
    """East and south, in one period."""
    speed: str | None = None
    apgcode: str | None = None
    name: str | None = None
    generation: int | None = None
    """At which it has died or settled. If it is unknown or grows, how far it was followed."""
    least_population: int = 0
    greatest_population: int = 0
    """Of cells that are not empty: through a period, or else in all the time that it was followed."""
    box: tuple[int, int] | None = None
    """Width and height: of all that an oscillator touches, of a spaceship at its largest, or else at the start."""
    heat: float | None = None
    """The mean number of cells that change in a generation."""
    objects: dict[Species, int] = field(default_factory=dict)
    """What it settles into, the commonest first."""

    @property
    def headline(self) -> str:
        if self.kind == DIES:
            return f"dies at generation {self.generation:,}" if self.generation else "empty"
        if self.kind == SETTLES:
            return f"settles at generation {self.generation:,}"
        if self.kind == UNKNOWN:
            return f"not known within {self.generation:,} generations"
        words = [f"{self.name}: {self.kind}" if self.name else self.kind]
        if self.kind == GUN_OR_PUFFER:
            words.append(f"growing steadily with a period of {self.period:,}")
        elif self.kind != STILL_LIFE:
            words.append(f"period {self.period:,}")
        if self.speed:
            words.append(f"{self.speed}, moving by ({self.dx}, {self.dy})")
        return ", ".join(words)

    def __str__(self) -> str:
        lines = [self.headline]
        if self.box:
            population = f"{self.least_population:,}"
            if self.greatest_population != self.least_population:
                population += f" to {self.greatest_population:,}"
            heat = f", heat {self.heat:,.4g}" if self.kind in (OSCILLATOR, SPACESHIP) else ""
            lines.append(f"population {population}, box {self.box[0]}x{self.box[1]}{heat}")
        if self.apgcode:
            lines.append(f"apgcode {self.apgcode}")
        if self.objects:
            listed = [f"{count:,} × {species.name or species.apgcode}" for species, count in self.objects.items()]
            others = f", and {len(listed) - _OBJECTS_SHOWN:,} more kinds" if len(listed) > _OBJECTS_SHOWN else ""
            lines.append(f"leaves {', '.join(listed[:_OBJECTS_SHOWN])}{others}")
        return "\n".join(lines)
