"""A cellular automaton lab: write a rule as a plain function, and run it as vector code."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from calab.engine.neighbourhood import Coin as Coin
    from calab.engine.neighbourhood import Parity as Parity
    from calab.engine.neighbourhood import Pick as Pick
    from calab.engine.neighbourhood import Sum as Sum
    from calab.engine.neighbourhood import Tap as Tap
    from calab.errors import CalabError as CalabError
    from calab.errors import CalabWarning as CalabWarning
    from calab.rules.bits import Bits as Bits
    from calab.rules.bits import position as position
    from calab.rules.generation import generate as generate
    from calab.rules.prologue import rule as rule
    from calab.rules.record import Rule as Rule
    from calab.rules.settings import Between as Between
    from calab.world import World as World
    from calab.worldtypes.neighbourhoods import neighbourhood as neighbourhood

# Each name is imported on first use, so that `calab --help` loads neither NumPy nor a JIT.
_HOMES = {
    "Coin": "engine.neighbourhood",
    "Parity": "engine.neighbourhood",
    "Pick": "engine.neighbourhood",
    "Sum": "engine.neighbourhood",
    "Tap": "engine.neighbourhood",
    "neighbourhood": "worldtypes.neighbourhoods",
    "Between": "rules.settings",
    "Bits": "rules.bits",
    "CalabError": "errors",
    "CalabWarning": "errors",
    "Rule": "rules.record",
    "World": "world",
    "generate": "rules.generation",
    "position": "rules.bits",
    "rule": "rules.prologue",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'calab' has no attribute '{name}'")
    return getattr(import_module(f"calab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
