"""Where names are looked up: the folders of CALAB_PATH, then the user's own library, then the stock one.

A library folder holds its files directly, or in `rules/`, `patterns/`, `palettes/` and `evaluators/`.
"""

import ast
import os
import re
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
    beside: tuple[str, ...] = ()
    """Those that a rule may take from its own folder: never Python, nor what is likely to be the rule's output."""

    @property
    def folder(self) -> str:
        return self.name + "s"


RULES = Kind("rule", (".py", ".js", ".jc", ".rule"))
PATTERNS = Kind("pattern", (*reversed(formats.PATTERN_SUFFIXES), ".gz"), beside=(".rle", ".cells", ".jcp"))
PALETTES = Kind("palette", jcc.SUFFIXES, beside=jcc.SUFFIXES)
EVALUATORS = Kind("evaluator", (".py", ".js"), beside=(".js",))
KINDS = (RULES, PATTERNS, PALETTES)


def user_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("calab", appauthor=False)


def is_stock(path: Path) -> bool:
    return path.parent.parent == STOCK


def folders(kind: Kind) -> Iterator[Path]:
    # An empty entry means the current folder in PATH, but that one is never trusted.
    named = [Path(entry).expanduser() for entry in os.environ.get("CALAB_PATH", "").split(os.pathsep) if entry]
    for root in [*named, user_folder()]:
        yield from (root, root / kind.folder)
    yield STOCK / kind.folder


def files(kind: Kind, beside: Path | None = None) -> Iterator[Path]:
    """The files of a kind, those that take precedence first. The folder of the rule file `beside` leads."""
    own = [(beside.parent, kind.beside)] if beside and beside.is_file() else []
    for folder, suffixes in own + [(folder, kind.suffixes) for folder in folders(kind)]:
        with suppress(OSError):
            paths = sorted(folder.iterdir())
            yield from (path for suffix in suffixes for path in paths if path.suffix.lower() == suffix)


def _name_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).stem


def contents(kind: Kind, beside: Path | None = None) -> dict[str, Path]:
    """Each name, in lower case, with the file that it stands for."""
    return dict(sorted({_name_of(path): path for path in reversed(list(files(kind, beside)))}.items()))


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
            return comment[1] if (comment := re.search(r"^(?:#[CD] |!)(?!scale:|\(multi)(.+)", text, re.M)) else ""
        if path.suffix.lower() == ".rule":
            return text.partition("@RULE")[2].partition("\n")[2].partition("\n@")[0].strip()
        if path.suffix.lower() == ".js":
            return opening_comment(text)
        tree = ast.parse(text)
        documented: list[ast.Module | ast.FunctionDef] = [
            tree,
            *(node for node in tree.body if isinstance(node, ast.FunctionDef)),
        ]
        return next(filter(None, map(ast.get_docstring, documented)), "")
    return ""


def opening_comment(javascript: str) -> str:
    comment = re.match(r"\s*/\*(.*?)\*/", javascript, re.S)
    return "\n".join(line.strip() for line in comment[1].strip().splitlines()) if comment else ""
