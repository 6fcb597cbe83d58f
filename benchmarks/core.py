"""The engine beside its peers, and Generate, files and start-up. Run it alone on the machine."""

import subprocess
import sys
import tempfile
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import peers
from measure import best, command, giga, machine, rate, row, soup, table

import calab
from calab import formats
from calab.formats.records import Pattern

SIDE, STEPS = 2048, 1000


def soup_rate(rule, planes, threads=1):
    world = calab.World(rule, (SIDE, SIDE), threads=threads)
    world.cells = soup(SIDE, planes)
    return SIDE * SIDE * STEPS / best(lambda: world.step(STEPS))


def life_beside_peers(folder):
    path = folder / "soup.rle"
    formats.write_pattern(Pattern(soup(SIDE), "B3/S23"), path)
    ours = soup_rate("mylife", 1)
    table(f"Life, {SIDE}² soup, {STEPS:,} generations", "cells a second", "calab on one thread is")
    row("calab", giga(ours), "")
    row("calab, two threads", giga(soup_rate("mylife", 1, threads=2)), "")
    lifelib = peers.lifelib(path, STEPS)
    if lifelib:  # the same job: with room to spread, calab must reach the same population
        roomy = calab.World("mylife", (SIDE + 2 * STEPS,) * 2, pattern=path)
        roomy.step(STEPS)
        assert roomy.population == lifelib[1]
    for name, seconds in [
        ("lifelib's tile engine", lifelib and lifelib[0]),
        ("Golly QuickLife", peers.golly(path, STEPS)),
    ]:
        theirs = seconds and SIDE * SIDE * STEPS / seconds
        row(name, *([giga(theirs), f"{ours / theirs:.1f}×"] if theirs else ["not installed", ""]))


def rules_beside_the_baseline():
    brain = calab.generate("brain")
    dense = replace(brain, entries=np.random.default_rng(0).bytes(65536))
    check = calab.World(dense, (64, 64), pattern=soup(64, 255))
    check.step(5)
    assert (check.cells == peers.lookup(dense.table, soup(64, 255), 5)).all()
    baseline = peers.lookup_rate(brain.table, soup(SIDE))  # its best case: few entries, all in cache
    table(f"{SIDE}² soup", "kernel", "one thread", "× lookup baseline", "two threads")
    row("lookup baseline (numba)", "", giga(baseline), "1", "")
    for name, rule, planes in [
        ("brain", brain, 1),
        *((n, n, 255) for n in ("sublime", "heat", "rug")),
        ("a random table", dense, 255),
    ]:
        one, two = soup_rate(rule, planes), soup_rate(rule, planes, threads=2)
        row(name, calab.World(rule).kernel.split(";")[0], giga(one), f"{one / baseline:.1f}", giga(two))


def sizes():
    sides = [(64, 64), (320, 200), (1001, 777), (8192, 8192)]
    table("one thread", *(f"{width}×{height}" for width, height in sides))
    for name in ("mylife", "sublime", "aurora"):
        rounded = [(w + w % 2, h + h % 2) if name == "sublime" else (w, h) for w, h in sides]
        row(name, *(giga(rate(calab.World(name, size, threads=1))) for size in rounded))


def everything_else(folder):
    table("job", "takes")
    for name in ("mylife", "sublime", "heat", "aurora"):
        job = f"calab.World({name!r}).step()"
        probe = f"import calab.world, time; t = time.perf_counter(); {job}; print(time.perf_counter() - t)"
        seconds = min(float(subprocess.check_output([sys.executable, "-c", probe])) for _ in range(3))
        row(f"Generate {name}, compile it and step once", f"{seconds * 1e3:.0f} ms")
    row("`calab --help`", f"{command('--help') * 1e3:.0f} ms")
    row(
        "`calab run brain --steps 300 --out brain.png`",
        f"{command('run', 'brain', '--steps', 300, '--out', folder / 'b.png') * 1e3:.0f} ms",
    )
    row(
        "`calab run mylife --size 8192x8192 --steps 1000`",
        f"{command('run', 'mylife', '--size', '8192x8192', '--steps', 1000) * 1e3:.0f} ms",
    )
    world = calab.World("mylife", (SIDE, SIDE))
    for path in (folder / f"saved{suffix}" for suffix in (".rle", ".png", ".npy")):
        write, read = best(lambda path=path: world.save(path)), best(lambda path=path: formats.read_pattern(path))
        row(f"write, read a {SIDE}² soup as {path.suffix}", f"{write * 1e3:.0f} ms, {read * 1e3:.0f} ms")
    tracemalloc.start()
    calab.World(world.rule, (32768, 32768)).step(10)
    row("peak memory of mylife at 32768²", f"{8 * tracemalloc.get_traced_memory()[1] / 32768**2:.2f} bits a cell")
    tracemalloc.stop()


if __name__ == "__main__":
    machine()
    with tempfile.TemporaryDirectory() as name:
        life_beside_peers(Path(name))
        rules_beside_the_baseline()
        sizes()
        everything_else(Path(name))
