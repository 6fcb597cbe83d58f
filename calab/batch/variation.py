"""The values that a sweep or a comparison gives a setting."""

import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from calab.errors import CalabError, unknown
from calab.rules.record import Rule
from calab.rules.settings import Setting

MOST_RUNS = 1_000_000
FRACTIONAL_STEPS = 10


def setting_of(rule: Rule, name: str) -> Setting:
    named = {control.name: control for control in rule.controls}
    if name not in named:
        raise CalabError(f"{rule.name}: {unknown('setting', name, named)}")
    return named[name]


def values_of(setting: Setting, given: str | Iterable[Any] | None) -> list[Any]:
    """From a list, or text such as `1,2,5`, `0..8` or `0..1:0.25`. Nothing stands for every version of a choice.

    A value that the setting refuses stays as it is: it becomes an error for its own runs alone.
    """
    if (given is None or (isinstance(given, str) and not given)) and setting.kind in ("choice", "switch"):
        return list(setting.choices or (False, True))
    if isinstance(given, str):
        given = [value for part in given.split(",") if part.strip() for value in _spanned(setting, part.strip())]
    values = []
    for value in [given] if isinstance(given, int | float) else () if given is None else given:
        with suppress(CalabError):
            value = setting.parse(value)
        values.append(value)
    if not values:
        raise CalabError(f"give {setting.name} some values, such as {setting.name}=1,2,3 or {setting.name}=1..8")
    return list(dict.fromkeys(values))


def rule_names(text: str) -> list[str]:
    """`W0..255` or `W0..W255` stands for all the rules so numbered."""
    if not (span := re.fullmatch(r"([A-Za-z]+)(\d{1,6})\.\.\1?(\d{1,6})", text)):
        return [text]
    return [f"{span[1]}{number}" for number in range(int(span[2]), int(span[3]) + 1)]


def _spanned(setting: Setting, text: str) -> list[str]:
    if ".." not in text or text in setting.choices:
        return [text]
    if setting.kind in ("choice", "switch"):
        raise CalabError(f"{setting.name} is not a number, so it has no range. It is {setting.describe()}.")
    try:
        low, high, *step = map(Decimal, re.split(r"\.\.|:", text))
        whole = setting.kind == "whole" or (high - low > 1 and "." not in text.replace("..", ""))
        [size] = step or [Decimal(1) if whole else (high - low) / FRACTIONAL_STEPS or Decimal(1)]
        count = int((high - low) / size) + 1 if low <= high and size > 0 else 0
    except (InvalidOperation, ValueError, ArithmeticError):
        count = 0
    if not 0 < count <= MOST_RUNS:
        raise CalabError(f"a range is LOW..HIGH or LOW..HIGH:STEP, of 1 to {MOST_RUNS:,} values, not '{text}'")
    return [str(low + i * size) for i in range(count)]
