"""A rule's settings: its keyword-only arguments, each a number, a switch or a choice."""

import inspect
import math
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from typing import Annotated, Literal, NamedTuple, NoReturn, get_args, get_origin

from calab.errors import CalabError, unknown
from calab.rules.intervals import is_chance

Value = bool | int | float | str

_HOW_TO_DECLARE = "Settings are the arguments after a `*` in a rule's function."
_SWITCH_WORDS = dict.fromkeys(["on", "true", "yes", "1"], True) | dict.fromkeys(["off", "false", "no", "0"], False)


class Between(NamedTuple):
    """The range of a number, both ends included: `threshold: Annotated[int, Between(0, 8)] = 2`."""

    least: float
    most: float


class Settings(dict[str, Value]):
    """A rule's values by name, read-only. Unlike a mapping proxy it can be pickled, and written as JSON."""

    def _refuse(self, *arguments: object, **named: object) -> NoReturn:
        raise TypeError("a rule's table was made for these settings. For others: calab.generate(source, name=value)")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[object, ...]:
        return Settings, (dict(self),)


@dataclass(frozen=True)
class Setting:
    name: str
    kind: Literal["switch", "choice", "whole", "number"]
    default: Value
    limits: Between | None = None
    choices: tuple[Value, ...] = ()

    def describe(self) -> str:
        """What it accepts."""
        if self.kind == "choice":
            return "one of " + ", ".join(map(str, self.choices))
        words = {"switch": "on or off", "whole": "a whole number", "number": "a number"}[self.kind]
        if self.limits:
            return f"{words} from {self.limits.least} to {self.limits.most}"
        return words

    def parse(self, given: object) -> Value:
        """The value that `given` stands for, be it typed text or a Python value. Nothing is rounded."""
        text = str(given).strip()
        value: Value | None
        if self.kind == "switch":
            value = _SWITCH_WORDS.get(text.lower())
        elif self.kind == "choice":
            value = self._choice(text)
        else:
            value = self._number(text)
        if value is None:
            raise CalabError(f"the setting {self.name} must be {self.describe()}, not {given!r}")
        return value

    def _choice(self, text: str) -> Value | None:
        """The choice spelt exactly so, or else in another case, or else the named one at that place in the list."""
        for choice in self.choices:
            if str(choice) == text:
                return choice
        by_place = {str(place): choice for place, choice in enumerate(self.choices) if isinstance(choice, str)}
        by_name = {str(choice).lower(): choice for choice in self.choices}
        return (by_place | by_name).get(text.lower())

    def _number(self, text: str) -> float | None:
        try:
            number = float(text)
        except ValueError:
            return None
        if not math.isfinite(number):
            return None
        if self.limits and not self.limits.least <= number <= self.limits.most:
            return None
        if self.kind == "number":
            return number
        with suppress(ValueError):
            return int(text)  # exact, where a float would drop digits
        return int(number) if number.is_integer() else None


def declared(function: Callable[..., object], makes_table: bool = False) -> tuple[Setting, ...]:
    """The settings of a rule function. One that makes a table may take chance among them, as after `*others`."""
    namespace = getattr(inspect.unwrap(function), "__globals__", {})
    parameters = list(inspect.signature(function).parameters.values())
    if makes_table:
        parameters = [each for each in parameters if not is_chance(each)]
    return tuple(_setting(each, namespace) for each in parameters if each.kind is each.KEYWORD_ONLY)


def resolve(settings: Iterable[Setting], given: Mapping[str, object]) -> Settings:
    """Every setting's value: the given one, checked, or else its default."""
    named = {setting.name: setting for setting in settings}
    for name in given:
        if name not in named:
            cause = unknown("setting", name, named)
            raise CalabError(cause if named else f"{cause} {_HOW_TO_DECLARE}")
    return Settings({name: setting.parse(given.get(name, setting.default)) for name, setting in named.items()})


def _setting(parameter: inspect.Parameter, namespace: dict[str, object]) -> Setting:
    name = parameter.name
    default = parameter.default
    hint = parameter.annotation
    if default is parameter.empty:
        raise CalabError(f"the setting {name} needs a default value")
    if isinstance(hint, str):  # under `from __future__ import annotations`
        hint = eval(hint, namespace)
    limits = None
    if get_origin(hint) is Annotated:
        hint, *notes = get_args(hint)
        limits = next(filter(None, map(_limits, notes)), None)
    if hint is parameter.empty or (hint is int and isinstance(default, float)):
        hint = type(default)

    if get_origin(hint) is Literal:
        setting = Setting(name, "choice", default, choices=get_args(hint))
    elif hint is bool:
        setting = Setting(name, "switch", default)
    elif isinstance(hint, type) and issubclass(hint, Real):
        setting = Setting(name, "whole" if hasattr(hint, "__index__") else "number", default, limits)
    else:
        raise CalabError(f"the setting {name} must be a number, a bool, or a choice such as {name}: Literal['a', 'b']")
    return replace(setting, default=setting.parse(default))


def _limits(note: object) -> Between | None:
    if isinstance(note, range) and note:
        return Between(note[0], note[-1])
    if isinstance(note, tuple) and len(note) == 2:
        return Between(*note)
    return None
