"""Clears some planes and sets others."""

from typing import Annotated

from calab import Between, per_cell

Mask = Annotated[int, Between(0, 255)]


@per_cell
def maskmap(oldstate, *, keep: Mask = 0b11101111, add: Mask = 0):
    return oldstate & keep | add
