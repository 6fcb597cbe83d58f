"""An evaluator as plain data: the text of its file, from which any process can load it."""

import hashlib
from dataclasses import dataclass

from calab.rules.program import Program


@dataclass(frozen=True)
class Code:
    name: str
    program: Program

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.program.source.encode()).hexdigest()
