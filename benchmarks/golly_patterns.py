"""Runs every pattern that Golly ships through calab and through bgolly, and compares the cells.

Usage: golly_patterns.py [GOLLY'S FOLDER] [GENERATIONS]. It exits with 1 if any pattern differs.
"""

import gzip
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from calab import CalabError, formats
from calab.batch.sources import open_world

ALGORITHMS = ["QuickLife", "Generations", "Larger than Life", "JvN", "RuleLoader", "HashLife"]


def golly(path, steps, rules, out):
    """Whether bgolly runs it, with any of its algorithms."""
    for algorithm in ALGORITHMS[::-1] if ".mc" in path.suffixes else ALGORITHMS:
        out.unlink(missing_ok=True)
        command = ["bgolly", "-q", "-q", "-a", algorithm, "-s", f"{rules}/", "-m", str(steps), "-o", out, path]
        try:
            if subprocess.run(command, capture_output=True, timeout=30).returncode == 0 and out.exists():
                return True
        except subprocess.TimeoutExpired:
            return False
    return False


def trimmed(path):
    cells = formats.read_pattern(path).cells
    ys, xs = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
    return cells[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1] if len(ys) else cells[:0, :0]


def verdict(path, steps, rules, folder):
    theirs, ours = folder / "theirs.rle", folder / "ours.rle"
    start = first_generation(path)
    if not golly(path, start + steps, rules, theirs):
        return "bgolly does not run it", ""
    try:
        world = open_world(str(path), {})
        world.step(steps)
        world.save(ours)
    except CalabError as error:
        return "refused", error.cause
    return "same" if np.array_equal(trimmed(ours), trimmed(theirs)) else "DIFFERENT", ""


def first_generation(path):
    """bgolly counts on from the generation in the file."""
    data = path.read_bytes()
    match = re.search(rb"^#(?:CXRLE.*Gen=|G +)(\d+)", gzip.decompress(data) if data[0] == 0x1F else data, re.M)
    return int(match[1]) if match else 0


if __name__ == "__main__":
    home = Path(sys.argv[1] if sys.argv[1:] else "/usr/share/golly")
    steps = int(sys.argv[2]) if sys.argv[2:] else 31
    os.environ["CALAB_PATH"] = str(home / "Rules")
    totals = Counter()
    with tempfile.TemporaryDirectory() as name:
        for path in sorted(path for path in (home / "Patterns").rglob("*.*") if path.suffix not in (".lua", ".zip")):
            outcome, cause = verdict(path, steps, home / "Rules", Path(name))
            totals[outcome] += 1
            if outcome != "same":
                print(f"{outcome}: {path.name} {cause}", flush=True)
    print(dict(totals), f"{totals['same'] / (totals.total() - totals['bgolly does not run it']):.1%} the same")
    sys.exit(bool(totals["DIFFERENT"]))
