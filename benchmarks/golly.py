"""The Life world's rules beside bgolly, on dense soups and on whichever of its plane and torus is faster."""

import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import peers
from measure import best, giga, machine, rate, row, soup, table

import calab
from calab import formats
from calab.formats.records import Pattern

SIDE = 1024
RULES = [
    ("Generations", "345/2/4", "Generations", 2, 30),
    ("Generations", "3457/357/5", "Generations", 2, 30),
    ("Hensel", "B2-a/S12", "QuickLife", 2, 300),
    ("Hensel", "B3-ej6e/S234i", "QuickLife", 2, 300),
    ("Hensel", "B2ein3cijn4cnrwy5cnq6e/S1c2-ai3acny4anqy5c6e7", "QuickLife", 2, 300),
    (".rule", "WireWorld", "RuleLoader", 4, 20),
    (".rule", "Langtons-Loops", "RuleLoader", 8, 20),
    (".rule", "LifeHistory", "RuleLoader", 2, 20),
    (".rule", "Codd2", "RuleLoader", 8, 20),
    (".rule", "Perrier", "RuleLoader", 64, 10),
    ("Larger than Life", "R5,C0,M1,S34..58,B34..45,NM", "Larger than Life", 2, 50),
    ("Larger than Life", "R7,C0,M1,S40..80,B40..60,NN", "Larger than Life", 2, 50),
    ("Larger than Life", "R10,C0,M1,S120..210,B120..170,NC", "Larger than Life", 2, 50),
]


def rules(folder):
    table(f"{SIDE}² soup, one thread", "rule", "kernel", "calab", "bgolly", "calab is")
    for kind, rule, algorithm, states, steps in RULES:
        cells, times = np.random.default_rng(0).integers(0, states, (SIDE, SIDE), np.uint8), []
        for grid in ("", f":T{SIDE},{SIDE}"):
            formats.write_pattern(Pattern(cells, rule + grid), path := folder / "soup.rle")
            times.append(peers.golly(path, steps, algorithm))
        world = calab.World(rule, (SIDE, SIDE), threads=1, pattern=path)
        ours, theirs = rate(world), cells.size * steps / min(times)
        row(kind, f"`{rule[:32]}`", world.kernel.split(";")[0], giga(ours), giga(theirs), f"{ours / theirs:,.1f}×")


def files(folder):
    source, copy = folder / "soup.rle", folder / "copy.rle"
    pattern = Pattern(soup(2048), "B3/S23")
    formats.write_pattern(pattern, source)
    (folder / "empty.rle").write_text("x = 1, y = 1\no!")

    def golly(*arguments):
        return best(
            lambda: subprocess.run(["bgolly", "-q", "-q", "-m", "0", *arguments], check=True, capture_output=True)
        )

    start, read, both = golly(folder / "empty.rle"), golly(source), golly("-o", copy, source)
    table("RLE of a 2048² soup", "calab", "bgolly")
    row("read", f"{best(lambda: formats.read_pattern(source)) * 1e3:.0f} ms", f"{(read - start) * 1e3:.0f} ms")
    row("write", f"{best(lambda: formats.write_pattern(pattern, copy)) * 1e3:.0f} ms", f"{(both - read) * 1e3:.0f} ms")


if __name__ == "__main__":
    machine()
    os.environ["CALAB_PATH"] = peers.GOLLY_RULES
    with tempfile.TemporaryDirectory() as name:
        files(Path(name))
        rules(Path(name))
