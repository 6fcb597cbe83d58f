"""An evaluator as plain data: the text of its file, from which any process can load it."""

import hashlib
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from calab.errors import CalabError, unknown
from calab.formats.files import read_source
from calab.rules import library
from calab.rules.program import Program
from calab.worldtypes.evaluators import Evaluator
from calab.worldtypes.neighbourhoods import INDEX_EVALUATORS


@dataclass(frozen=True)
class Code:
    name: str
    program: Program

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.program.source.encode()).hexdigest()

    @property
    def sandboxed(self) -> bool:
        """JavaScript and Golly's rules can do no harm."""
        return self.program.path.suffix.lower() in (".js", ".rule")

    def load(self) -> Evaluator:
        if self.sandboxed:
            return _sandboxed(self.program)
        found = {each.name: each for each in vars(self.program.module).values() if isinstance(each, Evaluator)}
        if self.name not in found and len(found) != 1:
            raise CalabError(unknown("evaluator", self.name, found), self.program.path)
        return found.get(self.name) or found.popitem()[1]


@lru_cache(maxsize=32)
def _sandboxed(program: Program) -> Evaluator:
    from calab.rules.golly import building  # these two import this module
    from calab.rules.javascript import evaluators

    make = evaluators.evaluator if program.path.suffix.lower() == ".js" else building.evaluator
    return make(program.source, program.path)


def find_code(name: str, rule_file: Path | None) -> Code:
    """The evaluator that a prologue names. Beside the rule only JavaScript is looked for: it can do no harm."""
    stem = name.lower().removesuffix(".js").removesuffix(".py")
    known = list(INDEX_EVALUATORS)
    for path in library.files(library.EVALUATORS, beside=rule_file):
        if path.stem.lower() == stem and _holds_evaluator(source := read_source(path), path):
            return Code(stem, Program.of(source, path))
        known += [path.stem] * (path.parent.name == library.EVALUATORS.folder)
    raise CalabError(unknown("evaluator", name, known))


def _holds_evaluator(source: str, path: Path) -> bool:
    """Rules and evaluators have the same suffixes, and often the same names."""
    if path.suffix.lower() == ".js":
        return not re.search(r"^\s*rule\.(worldtype|ocodereq)\s*=", source, re.M)
    return bool(re.search(r"\bper_(cell|grid)\b", source))
