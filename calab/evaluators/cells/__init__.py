"""The ways to run a `@per_cell` function over a world. Each gives the same cells as plain Python would.

| way | for |
|---|---|
| `vectors.py` | a short function of the eight neighbours, traced like a stencil. It compiles in a tenth of a second |
| `together.py` | any other: a numba loop, on all threads unless `sharing.py` finds that the function could tell |
| `in_turn.py` | random order: one cell at a time, in place |
"""
