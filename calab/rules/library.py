"""Where names are looked up: the folders of CALAB_PATH, then the user's own library, then the stock one.

A library folder holds its files directly, or in `rules/`, `patterns/` and `palettes/`.
"""

import ast
import os
from collections.abc import Iterator
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from calab import formats
from calab.errors import CalabError, unknown
from calab.formats import jcc
from calab.formats.files import as_text

_PACKAGE = Path(__file__).parent.parent
# The wheel carries the stock library inside the package. In a checkout it lies beside it.
STOCK = _PACKAGE / "stock" if (_PACKAGE / "stock").is_dir() else _PACKAGE.parent


class Kind(NamedTuple):
    name: str
    suffixes: tuple[str, ...]

    @property
    def folder(self) -> str:
        return self.name + "s"


RULES = Kind("rule", (".py",))
PATTERNS = Kind("pattern", tuple(reversed(formats.PATTERN_SUFFIXES)))
PALETTES = Kind("palette", jcc.SUFFIXES)
KINDS = (RULES, PATTERNS, PALETTES)


def user_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("calab", appauthor=False)


def folders(kind: Kind) -> Iterator[Path]:
    # An empty entry means the current folder in PATH, but that one is never trusted.
    named = [Path(entry).expanduser() for entry in os.environ.get("CALAB_PATH", "").split(os.pathsep) if entry]
    for root in [*named, user_folder()]:
        yield from (root, root / kind.folder)
    yield STOCK / kind.folder


def contents(kind: Kind, beside: Path | None = None) -> dict[str, Path]:
    """Each name, in lower case, with the file that it stands for. The folder of `beside` is searched first."""
    found: dict[str, Path] = {}
    own = [beside.parent] if beside else []
    for folder in [*own, *folders(kind)]:
        with suppress(OSError):
            files = sorted(folder.iterdir())
            # A picture beside a rule is most likely its output, which must not become its start.
            suffixes = [s for s in kind.suffixes if folder not in own or s not in (".png", ".bmp", ".gif", ".npy")]
            for path in (file for suffix in suffixes for file in files if file.suffix.lower() == suffix):
                found.setdefault(path.stem.lower(), path)
    return dict(sorted(found.items()))


def find(kind: Kind, name: str, beside: Path | None = None) -> Path:
    """The library's file for a name, with or without its suffix. The name is never taken as a path."""
    known = contents(kind, beside)
    stem, suffix = os.path.splitext(name.lower())
    if path := known.get(stem if suffix in kind.suffixes else name.lower()):
        return path
    raise CalabError(unknown(kind.name, name, known, "`calab list` shows the library."))


def locate(kind: Kind, given: str | PathLike[str]) -> Path:
    """The file for what a user typed: a path if it has a suffix or a folder, else a name in the library."""
    path = Path(given).expanduser()
    if path.suffix or path.name != given:
        if not path.exists():
            nearby = [file.name for file in path.parent.glob("*") if file.suffix.lower() in kind.suffixes]
            advice = unknown(f"{kind.name} file", path.name, nearby, "`calab list` shows the names in the library.")
            raise CalabError(advice, None if path.name == str(given) else path)
        return path
    try:
        return find(kind, path.name)
    except CalabError:
        if here := next((file for suffix in kind.suffixes if (file := Path(path.name + suffix)).exists()), None):
            raise CalabError(f"there is no {kind.name} '{given}' in the library. Did you mean '{here}'?") from None
        raise


def description(kind: Kind, path: Path) -> str:
    """What a file says about itself. No code is run to find out."""
    with suppress(OSError, SyntaxError, ValueError, RecursionError):
        if kind is PALETTES:
            return jcc.description(path.read_bytes())
        with path.open("rb") as file:
            text = as_text(file.read(1 << 20))
        if kind is PATTERNS:
            return next((line[3:] for line in text.split("\n", 20) if line.startswith(("#C ", "#N "))), "")
        tree = ast.parse(text)
        documented: list[ast.Module | ast.FunctionDef] = [
            tree,
            *(node for node in tree.body if isinstance(node, ast.FunctionDef)),
        ]
        return next(filter(None, map(ast.get_docstring, documented)), "")
    return ""
