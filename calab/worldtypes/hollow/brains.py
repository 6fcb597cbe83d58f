"""The two kinds of brain. Both read the senses from `nodes`, and leave their hidden values and scores there.

frozen network   | 12 × 24 hidden weights | 12 biases | 6 × 12 output weights | 6 biases |
grown wiring     | a weight for each link | a bias for each output |
"""

import math

import numpy as np

from calab.worldtypes.hollow.layout import BASIC_INPUTS, FIRST_HIDDEN, INPUTS, Array, Record

HIDDEN = 12
FIXED = 6
"""The frozen network's widths. It keeps six outputs however many actions there are."""
HIDDEN_BIASES = HIDDEN * BASIC_INPUTS
OUTPUT_WEIGHTS = HIDDEN_BIASES + HIDDEN
OUTPUT_BIASES = OUTPUT_WEIGHTS + FIXED * HIDDEN
NETWORK_WEIGHTS = OUTPUT_BIASES + FIXED
MOST_WEIGHT = 4.0
SOURCE, TARGET = range(2)


def _tanh(x: float) -> float:
    """The C library's own takes several times as long."""
    return 1 - 2 / (math.exp(2 * x) + 1)


def run_network(weights: Array, nodes: Array) -> None:
    for unit in range(HIDDEN):
        total = weights[HIDDEN_BIASES + unit]
        for source in range(BASIC_INPUTS):
            total += weights[unit * BASIC_INPUTS + source] * nodes[source]
        nodes[FIRST_HIDDEN + unit] = total
    for unit in range(HIDDEN):
        nodes[FIRST_HIDDEN + unit] = _tanh(nodes[FIRST_HIDDEN + unit])
    for action in range(FIXED):
        total = weights[OUTPUT_BIASES + action]
        for unit in range(HIDDEN):
            total += weights[OUTPUT_WEIGHTS + action * HIDDEN + unit] * nodes[FIRST_HIDDEN + unit]
        nodes[INPUTS + action] = total


def run_wiring(me: Record, weights: Array, links: Array, nodes: Array) -> None:
    for action in range(me.outputs):
        nodes[INPUTS + action] = weights[me.links + action]
    link = np.uint64(0)  # unsigned, or every index would be tested for being negative
    count = np.uint64(me.links)
    while link < count:
        target = links[link, TARGET]
        total = 0.0
        while link < count and links[link, TARGET] == target:
            total += weights[link] * nodes[links[link, SOURCE]]
            link += np.uint64(1)
        if target >= FIRST_HIDDEN:
            nodes[target] = _tanh(total)
        else:
            nodes[target] += total


def reinforce(me: Record, weights: Array, links: Array, nodes: Array, gain: float) -> None:
    """Each weight into the action taken gains in proportion to what came along it."""
    for link in range(me.links):
        if links[link, TARGET] == INPUTS + me.took:
            _nudge(weights, link, gain * nodes[links[link, SOURCE]])
    if not me.links:
        for unit in range(HIDDEN):
            _nudge(weights, OUTPUT_WEIGHTS + me.took * HIDDEN + unit, gain * nodes[FIRST_HIDDEN + unit])
    me.learned = 1


def _nudge(weights: Array, at: int, change: float) -> None:
    weights[at] = min(MOST_WEIGHT, max(-MOST_WEIGHT, weights[at] + change))
