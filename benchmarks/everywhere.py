"""One command for all the speed targets: each measured in this run, beside its peer, and sorted worst first.

It also draws docs/speed.png. `--all` then runs every other benchmark too. Run it alone on the machine.
"""

import copy
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import peers
from measure import best, command, giga, machine, rate, row, soup, table

import calab
from calab import formats
from calab.batch.charts import figure
from calab.formats.records import Pattern
from calab.lab import editing

SIDE = 2048
HERE = Path(__file__).parent
OTHERS = [
    *("core", "webca", "golly", "golly_families", "ranges", "mcell", "public_collections", "plane", "chance"),
    *("tables", "evaluated", "objects", "batch", "sweeps", "window", "hollow"),
]


# Rules that the engine was not tuned on, written as a stranger might.
def day_and_night(oldstate, *around):
    count = sum(around) - around[4]
    return count in (3, 6, 7, 8) or (oldstate == 1 and count == 4)


def smouldering(oldstate, *around):
    if oldstate > 1:
        return (oldstate + 2) % 8 if oldstate % 2 == 0 else 0
    return 1 if sum(around) in (3, 4) else 2 * oldstate


DRAWN = np.random.default_rng(8).integers(0, 8, (8, 9)).tolist()


def random_counting(oldstate, *around):
    return DRAWN[oldstate % 8][sum(around) - around[4]]


def soup_rate(rule, planes=1, size=(SIDE, SIDE), threads=1):
    world = calab.World(rule, size, threads=threads)
    if size == (SIDE, SIDE):
        world.cells = soup(SIDE, planes)
    return rate(world, 0.4)


def crowd_rate(seed):
    world = calab.World("hollow_crowd", seed=seed, threads=1)
    seconds = best(lambda: world.step(120), 1)
    return world.metrics["creature_ticks"] / seconds


def long_source():
    """Life in 512 lines."""
    table = calab.generate("mylife").table
    cases = (f"    if index == {index}: return {table[index]}" for index in range(512))
    index = "    index = int(f'{self}{nw}{n}{ne}{sw}{s}{se}{w}{e}', 2)"
    return "\n".join(["def life(oldstate, nw, n, ne, w, self, e, sw, s, se):", index, *cases])


def targets(folder):
    """Each as its name, what was measured, and the least that it should be."""
    brain, path = calab.generate("brain"), folder / "soup.rle"
    dense = replace(brain, entries=np.random.default_rng(0).bytes(65536))
    formats.write_pattern(Pattern(soup(SIDE), "B3/S23"), path)
    baseline, life = peers.lookup_rate(brain.table, soup(SIDE)), soup_rate("mylife")
    rates = {"calab": life}
    if lifelib := peers.lifelib(path, 1000):
        rates["lifelib"] = SIDE * SIDE * 1000 / lifelib[0]
        yield "Life, × lifelib's tile engine", life / rates["lifelib"], 3
        yield "Life, two threads, × lifelib", soup_rate("mylife", threads=2) / rates["lifelib"], 5
    if seconds := peers.golly(path, 1000):
        rates["Golly QuickLife"] = SIDE * SIDE * 1000 / seconds
    chart(rates | {"numba table lookup": baseline})
    for rule, planes, least in [
        (brain, 1, 30), (day_and_night, 1, 20), (smouldering, 1, 20), ("345/2/4", 1, 20),
        (random_counting, 7, 20), ("sublime", 255, 10), ("critters", 1, 10), ("heat", 255, 4), ("rug", 255, 4),
    ]:  # fmt: skip
        rule = rule if isinstance(rule, calab.Rule) else calab.generate(rule)
        yield f"{rule.name}, × lookup baseline", soup_rate(rule, planes) / baseline, least
    same_table = peers.lookup_rate(dense.table, soup(SIDE, 255))
    yield "a random table, × lookup baseline on that table", soup_rate(dense, 255) / same_table, 1
    yield "a random table, two threads, × the same", soup_rate(dense, 255, threads=2) / same_table, 1.8
    yield f"Life at 320×200, × its {SIDE}² rate", soup_rate("mylife", size=(320, 200)) / life, 0.4
    yield f"Life at 32768², × its {SIDE}² rate", soup_rate("mylife", size=(32768, 32768)) / life, 0.6
    for name in ("sublime", "heat"):
        yield f"{name} at 8192², × its {SIDE}² rate", soup_rate(name, size=(8192, 8192)) / soup_rate(name, 255), 0.6
    yield "the Hollow's crowd, millions of creature-ticks a second", max(map(crowd_rate, range(3))) / 1e6, 2 * 0.95
    numpy = best(lambda: subprocess.run([sys.executable, "-c", "import numpy"], check=True), 5)
    yield "`import numpy`, × the time of `calab run life --steps 1`", numpy / command("run", "life", "--steps", 1), 0.2
    (folder / "long.py").write_text(long_source())
    for name, other in [
        ("an empty grid", soup_rate("mylife", 0)),
        ("a 512-line source", soup_rate(folder / "long.py")),
    ]:
        yield f"Life with {name} and as it is, slower × faster", min(other, life) / max(other, life), 0.9


def chart(rates):
    with figure(HERE.parent / "docs/speed.png", (7, 2.2)) as axes:
        colours = ["#0b9f76"] + ["#9aa3b8"] * len(rates)
        axes.bar_label(axes.barh(list(rates), np.divide(list(rates.values()), 1e9), color=colours), fmt=" %.3g")
        axes.invert_yaxis()
        axes.set(xlabel=f"billions of cell updates a second: Life, {SIDE}² soup, one thread")


def limits():
    table(f"{SIDE}², one thread", "gates", "cells a second", "gates a nanosecond", "bytes a second, × a plain copy's")
    for name in ("mylife", "brain", "critters", "sublime", "heat"):
        kernel, cells = calab.World(name, (SIDE, SIDE))._stepper.kernel, soup_rate(name, 1)
        source, target = np.ones((2, min(SIDE * kernel.row_bytes, 400_000)), np.uint8)
        copied = 1000 * source.nbytes / best(lambda a=source, b=target: [np.copyto(b, a) for _ in range(1000)])
        gates = cells / (64 * kernel.lanes) * kernel.logic.gates / 1e9
        row(name, kernel.logic.gates, giga(cells), f"{gates:.1f}", f"{cells / SIDE * kernel.row_bytes / copied:.2f}")


def chores(folder):
    sides = [(320, 200), (4096, 4096)]
    table("on a soup of life", *(f"{width}×{height}" for width, height in sides))
    worlds = [calab.World("life", size) for size in sides]
    jobs = {
        "make a world": lambda world: calab.World(world.rule, world.size),
        "read all cells": lambda world: world.read((0, 0, *world.size)),
        "metrics": lambda world: world.metrics,
        "counts of states": lambda world: world.state_counts,
        "digest": lambda world: world.digest,
        "copy": copy.copy,
        "draw a line": lambda world: editing.draw(world, editing.Pen(1, width=3), "line", (5, 5), (150, 90)),
        "fill a region": lambda world: editing.flood(world, editing.Pen(2, planes=2), (0, 0)),
    }
    for name, job in jobs.items():
        row(name, *(f"{best(partial(job, world)) * 1e3:.3g} ms" for world in worlds))
    worlds = [world.restarted() for world in worlds]  # without what was drawn
    for suffix in (".calab", ".rle", ".cells", ".png", ".npy", ".jcp"):
        times, path = [], folder / f"saved{suffix}"
        for world in worlds[: 1 if suffix == ".jcp" else 2]:
            read = partial(calab.load if suffix == ".calab" else formats.read_pattern, path)
            times.append(f"{best(partial(world.save, path)) * 1e3:.3g}, {best(read) * 1e3:.3g} ms")
        row(f"write, read {suffix}", *(times + [""])[:2])  # noqa: RUF005


if __name__ == "__main__":
    machine()
    with tempfile.TemporaryDirectory() as temporary:
        measured = sorted(targets(Path(temporary)), key=lambda target: target[1] / target[2])
        table(f"{SIDE}² and one thread, unless said", "measured", "target")
        for name, value, least in measured:
            row(name, f"{value:.3g}", least)
        limits()
        chores(Path(temporary))
    if "--all" in sys.argv:
        for name in OTHERS:
            subprocess.run([sys.executable, HERE / f"{name}.py"], check=False)
