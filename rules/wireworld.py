"""Wireworld: electrons run along copper wires, through diodes and logic gates.

An electron is a head followed by a tail. Copper becomes a head beside one
or two heads, but not three, and every gate is built on that refusal. The
loops are clocks: watch one diode pass their pulses and the other block
them, and compare what comes out of OR and XOR. By Brian Silverman (1987).
"""

from calab import Bits, rule

HEAD, TAIL, COPPER = Bits(0), Bits(1), Bits(2)


# In files the states are 0 board, 1 head, 2 tail and 3 copper, as in Golly, and 4 lettering.
@rule(patreq="wireworld", palreq="wireworld", states=[0, 0b101, 0b110, 0b100, 0b1000])
def wireworld(oldstate, nw, n, ne, w, self, e, sw, s, se):
    if HEAD.of(oldstate):
        return COPPER.put(1) | TAIL.put(1)
    if TAIL.of(oldstate):
        return COPPER.put(1)
    if COPPER.of(oldstate):
        heads = nw + n + ne + w + e + sw + s + se
        return COPPER.put(1) | HEAD.put(heads in (1, 2))
    return oldstate  # the board, and any lettering in the upper planes
