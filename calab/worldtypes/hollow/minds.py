"""Running a brain, and teaching it. `brains.py` says how its weights lie."""

from typing import Any

from calab.worldtypes.hollow.brains import (
    FIXED,
    HIDDEN,
    HIDDEN_BIASES,
    LANES,
    MATRIX,
    MOST_WEIGHT,
    OUTPUT_BIASES,
    OUTPUT_WEIGHTS,
    SOURCE,
    TARGET,
)
from calab.worldtypes.hollow.lanes import load_lanes, store_lanes
from calab.worldtypes.hollow.layout import ACTS, BASIC_INPUTS, FIRST_HIDDEN, INPUTS, Array, State
from calab.worldtypes.hollow.machine import prefetch_from
from calab.worldtypes.hollow.senses import RAYS, STORE

_NETWORK_RAYS = 8 * HIDDEN * (1 + RAYS)
_NETWORK_REST = 8 * (MATRIX - HIDDEN * (1 + STORE))
_WIRING_RAYS = 8 * LANES * (1 + RAYS)
_WIRING_REST = 8 * LANES * (BASIC_INPUTS - STORE)
"""Bytes of a matrix, before and after the rows for water, which is seldom in sight."""


def send_for_start(state: State, slot: int) -> None:
    """A crowd's brains do not fit in the cache. Each is sent for in two parts, as few requests can be under way."""
    if state.creatures[slot].links:
        prefetch_from(state.matrices, (slot, 0), _WIRING_RAYS)
    else:
        prefetch_from(state.matrices, (slot, 0), _NETWORK_RAYS)


def send_for_rest(state: State, slot: int) -> None:
    if state.creatures[slot].links:
        prefetch_from(state.matrices, (slot, LANES * (1 + STORE)), _WIRING_REST)
    else:
        prefetch_from(state.matrices, (slot, HIDDEN * (1 + STORE)), _NETWORK_REST)


def run_brain(state: State, slot: int) -> None:
    """Reads the senses from its activity, and leaves its hidden values and scores there."""
    me = state.creatures[slot]
    if not me.laid_out:
        _lay_out(state, slot)
    if me.links:
        _run_wiring(state, slot)
    else:
        _run_network(state.matrices[slot], state.activity[slot])


def _lay_out(state: State, slot: int) -> None:
    me = state.creatures[slot]
    matrix = state.matrices[slot]
    weights = state.weights[slot]
    me.laid_out = 1
    me.detours = 0
    for at in range(MATRIX):
        matrix[at] = 0.0
    for action in range(me.outputs):
        if me.links:
            matrix[action] = weights[me.links + action]
        else:
            matrix[OUTPUT_BIASES + action] = weights[OUTPUT_BIASES + action]
    for unit in range(0 if me.links else HIDDEN):
        matrix[unit] = weights[HIDDEN_BIASES + unit]
        for sense in range(BASIC_INPUTS):
            matrix[HIDDEN * (1 + sense) + unit] = weights[unit * BASIC_INPUTS + sense]
        for action in range(FIXED):
            matrix[OUTPUT_WEIGHTS + FIXED * unit + action] = weights[OUTPUT_WEIGHTS + action * HIDDEN + unit]
    for link in range(me.links):
        source, target = state.links[slot, link, SOURCE], state.links[slot, link, TARGET]
        if source < INPUTS and target < FIRST_HIDDEN:
            matrix[LANES * (1 + source) + target - INPUTS] += weights[link]
        else:
            state.detours[slot, me.detours] = link
            me.detours += 1


def _tanh(x: Any) -> Any:
    """By arithmetic alone, so that it takes lanes: exp(2x) − 1 from a series for x/128, doubled eight times."""
    z = min(max(x, -20.0), 20.0) * (1 / 128)
    z2 = z * z
    low = (z * (1 / 2) + 1) + z2 * (z * (1 / 24) + 1 / 6)
    high = (z * (1 / 720) + 1 / 120) + z2 * (z * (1 / 40320) + 1 / 5040)
    grown = z * (low + z2 * z2 * high)
    for _ in range(8):
        grown = grown * (grown + 2)
    return grown / (grown + 2)


def _run_network(matrix: Array, nodes: Array) -> None:
    units = load_lanes(matrix, 0, HIDDEN)
    for sense in range(BASIC_INPUTS):
        row = (1 + sense) * (nodes[sense] != 0)  # any row serves for a 0
        units = units + load_lanes(matrix, HIDDEN * row, HIDDEN) * nodes[sense]
    store_lanes(nodes, FIRST_HIDDEN, _tanh(units), HIDDEN)
    scores = load_lanes(matrix, OUTPUT_BIASES, LANES)
    for unit in range(HIDDEN):
        scores = scores + load_lanes(matrix, OUTPUT_WEIGHTS + FIXED * unit, LANES) * nodes[FIRST_HIDDEN + unit]
    store_lanes(nodes, INPUTS, scores, FIXED)
    nodes[INPUTS + FIXED] = 0.0


def _run_wiring(state: State, slot: int) -> None:
    me = state.creatures[slot]
    matrix = state.matrices[slot]
    nodes = state.activity[slot]
    scores = load_lanes(matrix, LANES, LANES) * nodes[0]
    for sense in range(1, INPUTS if me.organs else BASIC_INPUTS):
        row = (1 + sense) * (nodes[sense] != 0)
        scores = scores + load_lanes(matrix, LANES * row, LANES) * nodes[sense]
    if me.detours:
        store_lanes(nodes, INPUTS, scores, ACTS)
        _take_detours(state, slot)
        scores = load_lanes(nodes, INPUTS, LANES)
    store_lanes(nodes, INPUTS, scores + load_lanes(matrix, 0, LANES), ACTS)


def _take_detours(state: State, slot: int) -> None:
    nodes = state.activity[slot]
    count = state.creatures[slot].detours
    total = 0.0
    for detour in range(count):
        link = state.detours[slot, detour]
        target = state.links[slot, link, TARGET]
        carried = state.weights[slot, link] * nodes[state.links[slot, link, SOURCE]]
        if target < FIRST_HIDDEN:
            nodes[target] += carried
            continue
        total += carried
        if detour + 1 == count or state.links[slot, state.detours[slot, detour + 1], TARGET] != target:
            nodes[target] = _tanh(total)
            total = 0.0


def reinforce(state: State, slot: int, gain: float) -> None:
    """Each weight into the action taken gains in proportion to what came along it."""
    me = state.creatures[slot]
    for link in range(me.links):
        if state.links[slot, link, TARGET] == INPUTS + me.took:
            source = state.links[slot, link, SOURCE]
            weight = _nudge(state, slot, link, gain * state.activity[slot, source])
            if source < INPUTS:
                state.matrices[slot, LANES * (1 + source) + me.took] = weight
    for unit in range(0 if me.links else HIDDEN):
        change = gain * state.activity[slot, FIRST_HIDDEN + unit]
        weight = _nudge(state, slot, OUTPUT_WEIGHTS + me.took * HIDDEN + unit, change)
        state.matrices[slot, OUTPUT_WEIGHTS + FIXED * unit + me.took] = weight
    me.learned = 1


def _nudge(state: State, slot: int, at: int, change: float) -> float:
    weight = min(MOST_WEIGHT, max(-MOST_WEIGHT, state.weights[slot, at] + change))
    state.weights[slot, at] = weight
    return float(weight)
