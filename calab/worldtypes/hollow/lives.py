"""Every life as a row of a table, and lineages as a tree."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from calab.worldtypes.hollow.brains import HIDDEN, NETWORK_WEIGHTS
from calab.worldtypes.hollow.keeper import Valley
from calab.worldtypes.hollow.layout import BODY, FATES, GRAVE, LIFE, MOST_SPECIES, Array
from calab.worldtypes.hollow.records import graves

Table = dict[str, Array]
"""Columns by name."""


def living(valley: Valley) -> Array:
    """As LIFE records, like the dead."""
    state = valley.state
    slots = valley.slots
    lives = np.zeros(len(slots), LIFE)
    for name in {*(GRAVE.names or ()), "x", "y"} - {"died"}:
        lives[name] = valley.column(name)
    lives["brain_size"], lives["hidden"] = brain_sizes(valley)
    lives["factors"] = state.genes[slots, : len(BODY)]
    return lives


def brain_sizes(valley: Valley) -> tuple[Array, Array]:
    """Each living creature's weights and hidden nodes. One that a function drives has none."""
    has_brain = valley.state.rows["program"][valley.column("species")] == 0
    links = valley.column("links")
    weights = np.where(links > 0, links + valley.column("outputs"), NETWORK_WEIGHTS)
    return has_brain * weights, has_brain * np.where(links > 0, valley.column("hidden"), HIDDEN)


def everyone(valley: Valley) -> Array:
    """The dead that it keeps and the living, by rising identity."""
    lives = np.concatenate([graves(valley), living(valley)])
    return lives[np.argsort(lives["identity"])]


def line_of(lives: Array, identity: int, most: float = np.inf) -> list[int]:
    """The places among `everyone` of a creature, its parent, and so on."""
    identities = np.ascontiguousarray(lives["identity"])
    line: list[int] = []
    end = len(lives)
    while len(line) < most:
        place = int(identities[:end].searchsorted(identity))
        if place == end or identities[place] != identity:
            break
        line.append(place)
        identity = lives["parent"][place]
        end = place
    return line


def forgotten(valley: Valley) -> int:
    """How many of the earliest dead it no longer keeps."""
    return int(valley.books.deaths.sum()) - min(int(valley.books.graves), len(valley.state.graves))


def table_of(valley: Valley, lives: Array) -> Table:
    """The columns of `Hollow.lives`, for some LIFE records."""
    names = valley.setup.names
    names += tuple(f"row_{row}" for row in range(len(names), MOST_SPECIES))  # the dead can outlast their row
    return {
        "identity": lives["identity"],
        "species": np.array(names, object)[lives["species"]],
        "parent": lives["parent"],
        "mate": lives["mate"],
        "birth": lives["born"],
        "death": np.where(lives["fate"] > 0, lives["died"], np.nan),
        "cause": np.array(FATES, object)[lives["fate"]],
        "killer": lives["killer"],
        "young": lives["children"],
        "intake": lives["intake"],
        **dict(zip(BODY, lives["factors"].T, strict=True)),
        "brain_size": lives["brain_size"],
        "hidden_nodes": lives["hidden"],
        "depth": lives["depth"],
        "x": lives["x"],
        "y": lives["y"],
    }


def newick(lives: Mapping[str, Any]) -> str:
    """The tree of who paid for whom, from `Hollow.lives()`, a data frame of lives, or any selection of its rows.

    Each life is a node, named like browser_17, and its branch is the ticks from its parent's birth to its own. Those
    whose parents are not in the table hang from a root at tick 0.
    """
    identities, species, parents, births = (
        np.asarray(lives[name]).tolist() for name in ("identity", "species", "parent", "birth")
    )
    born = dict(zip(identities, births, strict=True))
    labels = {0: ";"}
    young = defaultdict(list)
    for identity, name, parent in sorted(zip(identities, species, parents, strict=True)):
        known_parent = parent if parent in born and parent < identity else 0
        young[known_parent].append(identity)
        labels[identity] = f"{name}_{identity}:{born[identity] - born.get(known_parent, 0)}"

    parts = []
    waiting: list[int | str] = [0]  # and no recursion, as a line can be thousands deep
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item in young:
            parts.append("(")
            waiting.append(")" + labels[item])
            for child in reversed(young[item]):
                waiting += [child, ","]
            waiting.pop()
        else:
            parts.append(labels[item])
    return "".join(parts) + "\n"
