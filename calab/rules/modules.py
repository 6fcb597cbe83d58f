"""Running a user's Python file."""

import linecache
import sys
from functools import lru_cache
from pathlib import Path
from types import ModuleType

from calab.blame import explain, line_of
from calab.errors import CalabError


def run_file(source: str, path: Path) -> ModuleType:
    """The module that `source` makes, whether or not it is saved at `path` yet."""
    module = ModuleType("calab_rule")
    module.__file__ = file = str(path)
    sys.modules[module.__name__] = module  # dataclasses and enums look their module up
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    try:
        exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        if isinstance(error, CalabError) and error.file:
            raise
        if isinstance(error, SyntaxError) and error.filename == file:
            raise CalabError(f"{type(error).__name__}: {error.msg}", path, error.lineno) from error
        raise CalabError(explain(error), path, line_of(error, file)) from error
    return module


loaded = lru_cache(maxsize=32)(run_file)
"""The same, but run only once in a process."""
