"""Runs every pattern that Golly ships through `calab run` and through bgolly, and compares the cells.

Usage: golly_patterns.py FOLDER [GENERATIONS [NAME ...]], where FOLDER has `bgolly`, and Golly's own files in `golly`.
NAMEs choose the patterns whose files begin so. It exits with 1 if any pattern differs.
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

from calab import formats

ALGORITHMS = ["QuickLife", "Generations", "Larger than Life", "Super", "JvN", "RuleLoader", "HashLife"]
HOME = Path(sys.argv[1])
STEPS = int(sys.argv[2]) if sys.argv[2:] else 31
NAMES = tuple(sys.argv[3:]) or ("",)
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


def shape(path):
    """The size and checksum of its cells, wherever they lie. A vast pattern is never flattened for this."""
    mosaic = formats.read_pattern(path).mosaic
    bounds = mosaic.bounds
    return bounds and (bounds.size, mosaic.moved(-bounds.x, -bounds.y).checksum)


def verdict(path):
    with tempfile.TemporaryDirectory() as folder:
        suffix = ".mc" if ".mc" in path.suffixes else ".rle"
        theirs, ours = Path(folder, f"theirs{suffix}"), Path(folder, f"ours{suffix}")
        command = [sys.executable, "-m", "calab", "run", path, "--steps", str(STEPS), "--out", ours]
        done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"CALAB_PATH": str(RULES)})
        if done.returncode:
            return "refused", done.stderr.strip().partition(path.name)[2]
        if not golly(path, theirs):
            return "bgolly does not run it", ""
        return "same" if shape(ours) == shape(theirs) else "DIFFERENT", ""


if __name__ == "__main__":
    files = (HOME / "golly/Patterns").rglob("*.*")
    paths = sorted(path for path in files if path.suffix not in (".lua", ".py", ".zip") and path.name.startswith(NAMES))
    totals = Counter()
    with ThreadPoolExecutor(2) as pool:
        for path, (outcome, cause) in zip(paths, pool.map(verdict, paths), strict=True):
            totals[outcome] += 1
            if outcome != "same":
                print(f"{outcome}: {path.name} {cause}", flush=True)
    print(dict(totals))
    sys.exit(bool(totals["DIFFERENT"]))
