"""The open plane as a hashed quadtree: Gosper's HashLife, with big leaves and the rule's own code at the bottom.

A square of the plane is a leaf, which holds cells, or a node, which holds four squares of half its side. Equal squares
are stored once, and a node remembers its future. So whatever repeats, in space or in time, is worked out once.

    records     how squares lie in memory, and the code that finds one by its contents
    store       that memory: its growth and its cap
    leaves      how a leaf holds its cells
    bases       the base case: `circuit_base` or `lookup_base`
    choosing    which of those suits a rule
    stepping    the recursion that finds a square's future
    summaries   counts and bounds, remembered for each square
    painting    pictures from afar
    tree        a root in a store: its cells, read and written
    outlines    a tree outside any store: snapshots, collection and mosaics
    stepper     the `Stepper`

Cells are held XOR the background, so empty space is always square 0. A square's height is 0 for a leaf, and one more
with each doubling of its side.
"""
