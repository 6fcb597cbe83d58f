"""The seeded runs whose results `results.json` holds. Run this file to record any that it lacks.

A recorded result is never rewritten here. One that must change needs a reason, and a line in the changelog.
"""

import json
import re
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np

import calab
from calab import World

HERE = Path(__file__).parent
RESULTS = HERE / "results.json"
ROOT = HERE.parent.parent
SIZE, SEED = (96, 64), 20270102
STEPS = (0, 1, 36)


def digests(make):
    world, found = make(), []
    for steps in STEPS:
        world.step(steps)
        found.append(world.digest)
    return found


def places(make, steps=150):
    """For the open plane: which cells differ from empty space, in the pattern's own coordinates."""
    world = make()
    world.step(steps)
    ys, xs = np.nonzero(world.cells != world.background)
    states = world.rule.state_of[world.cells[ys, xs]]
    cells = np.column_stack([xs + world.origin[0], ys + world.origin[1], states]).astype("<i8")
    return [len(cells), sha256(cells.tobytes()).hexdigest()[:16]]


def books(make, ticks=400):
    """For the Hollow, whose last digits follow the platform's sin and exp."""
    world = make()
    world.step(ticks)
    metrics = world.metrics
    left_out = re.compile(r"plane_.*|grams_drift|.+_(mean|sd)_.+")  # the last follow from the same genes as the means
    return {name: value for name, value in metrics.items() if not left_out.fullmatch(name)}


def hosted(evaluator, worldtype):
    """A stock evaluator on a soup of bytes, with a table that shows any mistake in its index."""

    @calab.rule(worldtype=worldtype, ocodereq=evaluator, rseedb=0, rseedn=8)
    def scramble(index):
        return index * 40503 >> 7 & 255

    return World(scramble, SIZE, SEED)


def of_type(worldtype):
    @calab.rule(worldtype=worldtype, rseedb=0, rseedn=8, randb=6, randn=1)
    def scramble(*seen):
        return sum(value * (2 * place + 3) for place, value in enumerate(seen)) % 251

    return World(scramble, SIZE, SEED)


def by_chance():
    @calab.rule(rseedb=0, rseedn=2)
    @calab.per_cell
    def drift(oldstate, n, e, chance, chance2, chance3, chance4):
        return n if chance < 0.3 else e if chance2 < 0.2 else oldstate ^ (chance3 + chance4 < 0.1)

    return World(drift, SIZE, SEED)


def by_coins():
    seen = calab.neighbourhood(own=calab.Tap(2, -1), a=calab.Coin(0), b=calab.Coin(7), odd=calab.Parity("t"))
    return World(calab.rule(ocodereq=seen)(lambda own, a, b, odd: own ^ (a & b & odd)), SIZE, SEED)


def _cases():
    for path in sorted((ROOT / "rules").iterdir()):
        if path.stem.startswith("hollow"):
            size, ticks = {"hollow_crowd": ((48, 48), 400), "hollow_arena": (None, 400)}.get(path.stem, (None, 3000))
            yield f"hollow {path.stem}", partial(books, partial(World, path.stem, size, SEED), ticks)
        elif path.is_file():
            yield f"stock {path.stem}", partial(digests, partial(World, path.stem, SIZE, SEED))
    for number in (0, 1, 2, 3, 4, 5, 8, 9, 10, 11):
        yield f"type {number}", partial(digests, partial(of_type, number))
    indices = ["semi8", "semi4", "vonn3", "langton", "margolus", "margolusp", "randnabe"]
    for name in [*indices, "laplace", "lapinc", "rug", "maskmap", "meltdown", "runny", "randswap", "randgas"]:
        for number in (12, 13):
            yield f"evaluator {name} {number}", partial(digests, partial(hosted, name, number))
    yield "chance", partial(digests, by_chance)
    yield "coins", partial(digests, by_coins)
    for text in [
        "B36/S23", "B2-a/S12", "B2/S34H", "B13/S012V", "MAPFgFoF2gXgH5oF4B+gH4A6A", "B013/S2", "345/2/4", "12/34/200",
        "W110", "R3,C4,M1,S8..20,B9..14,NC", "B3/S23:P96,64",
    ]:  # fmt: skip
        yield f"rulestring {text}", partial(digests, partial(World, text, SIZE, SEED))
    for text in ["B3/S23", "B03/S23", "B0123478/S01234678", "345/2/4", "LifeHistory", "R2,C0,M1,S5..9,B5..7,NM"]:
        yield f"plane {text}", partial(places, partial(World, text, pattern="r_pentomino"))
    for path in sorted((ROOT / "tests/saved").glob("*.calab")):
        measure = books if "hollow" in path.name else places if "plane" in path.name else digests
        yield f"saved {path.stem}", partial(measure, partial(calab.load, path))


CASES = dict(_cases())

if __name__ == "__main__":
    results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    results |= {name: run() for name, run in CASES.items() if name not in results}
    lines = (f" {json.dumps(name)}: {json.dumps(result)}" for name, result in results.items())
    RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
