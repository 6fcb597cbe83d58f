"""Tron: a 2×2 block flips if its four cells agree, and a few squares become a maze of circuits.

Any other block is left alone. The blocks shift every generation, so edges
send out ripples that cross and interlock. The rule is reversible. Empty
space flashes on and off, which the palette undoes with the help of planes
1 and 2. From Tommaso Toffoli and Norman Margolus's book Cellular Automata
Machines (1987).
"""

from calab import Bits, rule

ON, UPRIGHT, STARTED = Bits(0), Bits(1), Bits(2)


def is_lit(state):
    in_negative = STARTED.of(state) and not UPRIGHT.of(state)
    return ON.of(state) != in_negative


@rule(worldtype=13, ocodereq="margolusp", patreq="grid", palreq="critters", alive=is_lit)
def tron(cw, ccw, opp, phase, oldstate):
    here = ON.of(oldstate)
    agree = here == ON.of(cw) == ON.of(ccw) == ON.of(opp)
    return ON.put(here != agree) | UPRIGHT.put(phase % 2) | STARTED.put(1)
