"""Generate: from whatever names a rule to its table."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from calab.errors import CalabError, in_file
from calab.formats.files import as_text, read_file, replacing
from calab.rules import library, python
from calab.rules.record import Rule

RuleSource = str | PathLike[str] | Callable[..., Any]

MOST_SOURCE_BYTES = 16 << 20


def generate(source: RuleSource, /, **settings: Any) -> Rule:
    """The rule for a library name, a path or a function, with some of its settings changed."""
    if callable(source):
        return python.from_function(source, settings)
    if not isinstance(source, str | PathLike):
        raise CalabError(f"a rule is given as a name, a path or a function, not as {type(source).__name__}")
    path = library.locate(library.RULES, source)
    return from_source(read_source(path), path, settings)


def read_source(path: Path) -> str:
    with in_file(path):
        if path.suffix.lower() not in library.RULES.suffixes:
            raise CalabError(f"a rule file's name ends in {' or '.join(library.RULES.suffixes)}")
        return as_text(read_file(path, MOST_SOURCE_BYTES))


def from_source(source: str, path: Path, settings: Mapping[str, Any]) -> Rule:
    """The rule for a text that need not be saved at `path` yet."""
    return python.from_source(source, path, settings)


def save_table(rule: Rule, path: Path) -> None:
    if path.suffix.lower() not in (".npy", ".bin"):
        raise CalabError("a table's name must end in .npy or .bin", path)
    with replacing(path) as file:
        if path.suffix.lower() == ".npy":
            np.save(file, rule.table)
        else:
            file.write(rule.entries)
