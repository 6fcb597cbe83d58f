"""The table of actions, which all drivers share: prices, needs, and the choice among them."""

from calab.worldtypes.hollow.layout import (
    ACTS,
    BASAL,
    BITE_SIZE,
    BULK,
    INPUTS,
    REACH,
    SWING,
    TOP,
    WORK,
    Array,
    Record,
    State,
)
from calab.worldtypes.hollow.neighbours import ahead, land_at
from calab.worldtypes.hollow.senses import MORSEL

ACTIONS = ("rest", "walk", "sprint", "turn left", "turn right", "bite", "strike")
REST, WALK, SPRINT, LEFT, RIGHT, BITE, STRIKE = range(ACTS)
TICKS = (1, 1, 1, 1, 1, 2, 2)

REFUSALS = ("", "Broke", "NoGround", "NoReach", "NoPrey")
ALLOWED, BROKE, NO_GROUND, NO_REACH, NO_PREY = range(len(REFUSALS))


def upkeep(body: Array) -> float:
    return float(body[BULK] * body[BASAL])


def pace(body: Array, action: int) -> float:
    return float(body[TOP] / 2 if action == WALK else body[TOP])


def price(body: Array, action: int) -> float:
    if action == REST:
        return 0.0
    if action == BITE:
        return float(body[WORK] * body[BITE_SIZE] * (body[REACH] * body[REACH]))
    speed = pace(body, action)
    travel = body[WORK] * body[BULK] * (speed * speed)
    return float(travel * body[SWING] if LEFT <= action <= RIGHT else travel)


def check(state: State, me: Record, action: int, food: float, prey: bool) -> tuple[int, float, float]:
    """Why an action is refused, if it is, with what it wanted and what was found."""
    cost = price(me.body, action)
    if action != REST and me.store < cost:
        return BROKE, cost, me.store
    if WALK <= action <= SPRINT:
        x, y = ahead(me, 1.0)
        if land_at(state, x, y) < 0:
            return NO_GROUND, 1.0, 0.0
    if action == BITE and food < MORSEL:
        return NO_REACH, MORSEL, food
    if action == STRIKE and not prey:
        return NO_PREY, 0.0, 0.0
    return ALLOWED, 0.0, 0.0


def choose(state: State, me: Record, nodes: Array, outputs: int, food: float, prey: bool) -> None:
    """Takes the first allowed action by falling score; ties go to the lowest index. Rest is always allowed."""
    me.decided = state.books.tick + 1
    tried = 0  # a bit for each action
    while True:
        best = -1
        most = 0.0
        for action in range(outputs):  # without a branch, which the processor could not guess
            score = nodes[INPUTS + action]
            is_better = (tried >> action & 1 == 0) & ((best < 0) | (score > most))
            best = action if is_better else best
            most = score if is_better else most
        refusal, wanted, found = check(state, me, best, food, prey)
        if not tried:
            me.wanted = best
            if refusal:
                me.refused_at = me.decided
                me.refused_action = best
                me.refused_cell = me.cell
                me.refusal = refusal
                me.refusal_wanted = wanted
                me.refusal_found = found
        if not refusal:
            me.took = best
            me.price = price(me.body, best)
            return
        tried |= 1 << best
