"""Runs the public collections beside their oracles, and counts the files that are the same, different or refused.

    golly    Golly's patterns, those in its zip archives too, beside bgolly. Scripts and 3-D patterns are left out.
    tables   the rule table repository: its patterns, and a soup under each of its rule files, beside bgolly
    mcell    MCell's patterns, beside the hashes that MCell for Web gives. Its Life patterns go beside bgolly.

FOLDER has `bgolly`, and the collections in `golly`, `ruletables` and `mcell`. It exits with 1 if any file differs.
"""

import argparse
import gzip
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
import zipfile
from collections import Counter
from functools import cache
from pathlib import Path
from time import process_time

import numpy as np

import calab
from calab import formats
from calab.formats.records import Pattern
from calab.space import bounds_of

SAME, DIFFERENT, REFUSED, UNCHECKED = "same", "DIFFERENT", "refused", "runs, with no oracle"
ALGORITHMS = ["QuickLife", "Generations", "Larger than Life", "Super", "JvN", "RuleLoader", "HashLife"]
RULE_FILES = (".rule", ".table", ".tree")
NO_PATTERNS = (".lua", ".py", ".rle3", ".ruel", ".txt", ".svg", ".html", ".colors")
SOUP_SIDE = 96


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("collections", nargs="*", metavar="COLLECTION", help="all three, if none is named")
    parser.add_argument("--only", default="", metavar="REGEX", help="the files in whose paths this is found")
    parser.add_argument("--part", default="1/1", metavar="K/N", help="every Nth file, from the Kth")
    parser.add_argument("--steps", type=int, default=31, help="generations, beside bgolly")
    parser.add_argument("--vectors", type=Path, metavar="FILE", help="mcell.json, with MCell's hashes")
    parser.add_argument("--verbose", action="store_true", help="list every file, with its time")
    return parser.parse_args()


# The files


def files_in(folder):
    """A member of a zip archive has the path ARCHIVE.zip/MEMBER."""
    for path in sorted(folder.rglob("*.*")):
        if path.suffix == ".zip":
            names = [name for name in zipfile.ZipFile(path).namelist() if not name.startswith("__MACOSX")]
            members = [path / name for name in names if not name.endswith("/")]
            yield from (member for member in members if member.suffix not in NO_PATTERNS + RULE_FILES)
        elif path.is_file() and path.suffix not in NO_PATTERNS:
            yield path


def unpacked(path, scratch):
    """A file that bgolly can read, and the folder in which it finds the rules that came with it."""
    archive = next((parent for parent in path.parents if parent.suffix == ".zip"), None)
    if not archive:
        return path, path.parent
    with zipfile.ZipFile(archive) as members:
        for name in members.namelist():
            if Path(name).suffix in RULE_FILES or archive / name == path:
                (scratch / Path(name).name).write_bytes(members.read(name))
    return scratch / path.name, scratch


# Beside bgolly


def run_golly(path, rules, out, algorithms, steps):
    """Whether bgolly runs it, with any of these algorithms and folders of rules."""
    end = first_generation(path) + steps
    for algorithm in algorithms:
        for folder in rules if algorithm == "RuleLoader" else rules[:1]:
            out.unlink(missing_ok=True)
            command = [options.folder / "bgolly", "-q", "-q", "-a", algorithm, "-s", f"{folder}/", "-m", str(end)]
            try:
                done = subprocess.run([*command, "-o", out, path], capture_output=True, timeout=30)
            except subprocess.TimeoutExpired:
                return False
            if done.returncode == 0 and out.exists():
                return True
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


def compared(world, path, rules, algorithms, scratch):
    suffix = ".mc" if ".mc" in path.suffixes else ".rle"
    ours, theirs = scratch / f"by calab{suffix}", scratch / f"by bgolly{suffix}"
    world.step(options.steps)
    world.save(ours)
    if not run_golly(path, rules, theirs, algorithms, options.steps):
        return UNCHECKED
    if shape(ours) == shape(theirs):
        return SAME
    # Of some files in Xlife's format, bgolly reads not one cell, and does not say so.
    reads_nothing = run_golly(path, rules, theirs, algorithms, 0) and not shape(theirs)
    return UNCHECKED if reads_nothing else DIFFERENT


def pattern_beside_golly(path, scratch):
    world = calab.open(path, threads=1)
    file, own_rules = unpacked(path, scratch)
    algorithms = ALGORITHMS[::-1] if ".mc" in path.suffixes else ALGORITHMS
    return compared(world, file, [own_rules, options.folder / "golly/Rules"], algorithms, scratch)


def rule_beside_golly(path, scratch):
    """bgolly reads only `.rule` files, so a bare table or tree gets the headings of one."""
    rule = calab.generate(path)
    headings = "" if path.suffix == ".rule" else f"@RULE {path.stem}\n@{path.suffix[1:].upper()}\n"
    (scratch / f"{path.stem}.rule").write_bytes(headings.encode() + path.read_bytes())
    soup = scratch / "soup.rle"
    formats.write_pattern(Pattern(patchwork(len(rule.prologue.states)), f"{path.stem}:T{SOUP_SIDE},{SOUP_SIDE}"), soup)
    return compared(calab.open(soup, rule, threads=1), soup, [scratch], ["RuleLoader"], scratch)


def patchwork(states):
    """Small soups of a few states each. In one soup of all of them, hardly any of a table's transitions would match."""
    random = np.random.default_rng(0)

    def patch():
        few = [0, *random.integers(0, states, 3), random.integers(0, min(states, 4))]
        return random.choice(few, (8, 8), p=random.dirichlet([2, 1, 1, 1, 1]))

    return np.block([[patch() for _ in range(SOUP_SIDE // 8)] for _ in range(SOUP_SIDE // 8)]).astype(np.uint8)


def beside_golly(path, scratch):
    return rule_beside_golly(path, scratch) if path.suffix in RULE_FILES else pattern_beside_golly(path, scratch)


# Beside MCell


@cache
def mcell_vectors():
    return json.loads(options.vectors.read_text()) if options.vectors else {}


def mcell_summary(world):
    """How many cells each state has, and a hash of their bounding box. A 1-D world has only its newest row."""
    states = world.rule.state_of[world.living_cells]
    bounds = bounds_of(states)
    box = states[bounds.slices] if bounds else states[:0, :0]
    counts = {str(state): int(count) for state, count in enumerate(np.bincount(box.ravel())) if state and count}
    height, width = box.shape
    return counts, hashlib.sha256(f"{width}x{height}:".encode() + box.tobytes()).hexdigest()[:16]


def beside_mcell(path, scratch):
    if path.suffix != ".mcl":
        return pattern_beside_golly(path, scratch)
    world = calab.open(path, threads=1)
    vector = mcell_vectors().get(path.relative_to(options.folder / "mcell/patterns").as_posix())
    if not vector:
        world.step(options.steps)
        return UNCHECKED
    for generation, counts in vector["counts"].items():
        world.step(int(generation) - world.generation)
        found, digest = mcell_summary(world)
        if found != counts or (counts and digest != vector["shape"][generation]):
            return DIFFERENT
    return SAME


COLLECTIONS = {
    "golly": ("golly/Patterns", beside_golly),
    "tables": ("ruletables", beside_golly),
    "mcell": ("mcell/patterns", beside_mcell),
}


def run(collection):
    folder, check = COLLECTIONS[collection]
    root = options.folder / folder
    part, parts = map(int, options.part.split("/"))
    paths = [path for path in files_in(root) if re.search(options.only, path.relative_to(root).as_posix())]
    totals = Counter(dict.fromkeys((SAME, UNCHECKED, REFUSED, DIFFERENT), 0))
    for path in paths[part - 1 :: parts]:
        began = process_time()
        cause = ""
        with tempfile.TemporaryDirectory() as scratch:
            try:
                outcome = check(path, Path(scratch))
            except calab.CalabError as error:
                outcome, cause = REFUSED, error.cause[:200]
        totals[outcome] += 1
        if options.verbose or outcome in (REFUSED, DIFFERENT):
            print(f"{outcome}: {path.relative_to(root)} ({process_time() - began:.1f} s) {cause}", flush=True)
    share = 1 - totals[REFUSED] / max(totals.total(), 1)
    counts = "; ".join(f"{outcome} {count}" for outcome, count in totals.items())
    print(f"{collection}: {totals.total()} files, of which {share:.1%} run: {counts}", flush=True)
    return totals


if __name__ == "__main__":
    options = parse_options()
    os.environ["CALAB_PATH"] = str(options.folder / "golly/Rules")
    warnings.simplefilter("ignore", calab.CalabWarning)
    results = [run(collection) for collection in options.collections or COLLECTIONS]
    sys.exit(any(totals[DIFFERENT] for totals in results))
