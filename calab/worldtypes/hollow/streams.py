"""Numbered streams of random draws. A draw is a hash of the seed, the stream and a counter, which is saved."""

from typing import Any

import numpy as np

from calab.engine.noise import splitmix
from calab.worldtypes.hollow.layout import Array, Record, State

TERRAIN = 1
WEATHER = 2
SEED_FLIGHT = 8
GERMINATION = 9
PLANT_DEATH = 10
FOUNDING_PLANTS = 11
PLACES = 12
HEADINGS = 13
BRAINS = 14
BIRTHS = 15
ARENA = 16


def draw(seed: Any, stream: Any, counter: Any) -> Any:
    """From 0 up to, but not including, 1. It takes numbers in machine code, and arrays in Python."""
    key = splitmix(seed, np.uint64(stream))
    word = splitmix(key, np.uint64(counter + 1))
    return (word >> np.uint64(11)) * 2.0**-53


def spend(books: Record, stream: int, count: int) -> int:
    """The counter of the first of `count` draws, which are gone whether or not they are looked at."""
    books.draws[stream] += count
    return int(books.draws[stream] - count)


def draws(seed: int, stream: int, first: int, count: int) -> Array:
    return np.asarray(draw(np.array([seed], np.uint64), [stream], np.arange(first, first + count)))


def take(state: State, stream: int, count: int) -> Array:
    """A stream's next draws."""
    return draws(state.laws.seed, stream, spend(state.books, stream, count), count)
