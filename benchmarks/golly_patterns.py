"""Runs every pattern that Golly ships through `calab run` and through bgolly, and compares the cells.

Usage: golly_patterns.py FOLDER [GENERATIONS], where FOLDER has `bgolly`, and Golly's own files in `golly`.
It exits with 1 if any pattern differs.
"""

import gzip
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from calab import formats

ALGORITHMS = ["QuickLife", "Generations", "Larger than Life", "Super", "JvN", "RuleLoader", "HashLife"]
HOME = Path(sys.argv[1])
STEPS = int(sys.argv[2]) if sys.argv[2:] else 31
RULES = HOME / "golly/Rules"


def golly(path, out):
    """Whether bgolly runs it, with any of its algorithms."""
    end = first_generation(path) + STEPS
    for algorithm in ALGORITHMS[::-1] if ".mc" in path.suffixes else ALGORITHMS:
        out.unlink(missing_ok=True)
        command = [HOME / "bgolly", "-q", "-q", "-a", algorithm, "-s", f"{RULES}/", "-m", str(end), "-o", out, path]
        try:
            if subprocess.run(command, capture_output=True, timeout=30).returncode == 0 and out.exists():
                return True
        except subprocess.TimeoutExpired:
            return False
    return False


def first_generation(path):
    """bgolly counts on from the generation in the file."""
    data = path.read_bytes()
    match = re.search(rb"^#(?:CXRLE.*Gen=|G +)(\d+)", gzip.decompress(data) if data[0] == 0x1F else data, re.M)
    return int(match[1]) if match else 0


def trimmed(path):
    cells = formats.read_pattern(path).cells
    ys, xs = np.flatnonzero(cells.any(axis=1)), np.flatnonzero(cells.any(axis=0))
    return cells[ys[0] : ys[-1] + 1, xs[0] : xs[-1] + 1] if len(ys) else cells[:0, :0]


def verdict(path):
    with tempfile.TemporaryDirectory() as folder:
        theirs, ours = Path(folder, "theirs.rle"), Path(folder, "ours.rle")
        command = [sys.executable, "-m", "calab", "run", path, "--steps", str(STEPS), "--out", ours]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CALAB_PATH": str(RULES)})
        if done.returncode:
            return "refused", done.stderr.strip().partition(path.name)[2]
        if not golly(path, theirs):
            return "bgolly does not run it", ""
        return "same" if np.array_equal(trimmed(ours), trimmed(theirs)) else "DIFFERENT", ""


if __name__ == "__main__":
    paths = sorted(
        path for path in (HOME / "golly/Patterns").rglob("*.*") if path.suffix not in (".lua", ".py", ".zip")
    )
    totals = Counter()
    with ThreadPoolExecutor(2) as pool:
        for path, (outcome, cause) in zip(paths, pool.map(verdict, paths), strict=True):
            totals[outcome] += 1
            if outcome != "same":
                print(f"{outcome}: {path.name} {cause}", flush=True)
    print(dict(totals))
    sys.exit(bool(totals["DIFFERENT"]))
