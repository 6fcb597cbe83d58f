"""What range costs Larger than Life, on a 1024² torus and one thread. $RELEASE is a folder with calab 0.1.0."""

import os

from evaluated import generation, milliseconds
from measure import machine, row, table

SHAPES = {"M": [2, 5, 10, 50, 125, 500], "N": [5, 10, 125, 500], "C": [5, 10, 50, 125]}

if __name__ == "__main__":
    machine()
    table("neighbourhood", "range", "a generation", "× 0.1.0")
    release = os.environ.get("RELEASE")
    for shape, reaches in SHAPES.items():
        for reach in reaches:
            low = reach * reach
            rule = f"R{reach},C0,M1,S{low}..{2 * low},B{low}..{2 * low},N{shape}"
            ours = generation(rule)
            row(
                f"N{shape}",
                reach,
                milliseconds(ours),
                f"{generation(rule, release=release) / ours:.1f}" if release else "",
            )
