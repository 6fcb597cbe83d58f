"""Zhabo: a reef of shy tube worms, whose waves of hiding wind up like the Zhabotinsky reaction.

A worm that is out takes fright when two of its neighbours are out, or
more than three, and hides while a timer runs down. Being calm at exactly
three is the twist that lets the fronts bend smoothly into spirals. From
Tommaso Toffoli and Norman Margolus's book Cellular Automata Machines
(1987).
"""

from calab import Bits, rule

OUT, TIMER, ALARM = Bits(0), Bits(1, 2), Bits(3)


@rule(patreq="zhabo", palreq="zhabo")
def zhabo(oldstate, nw, n, ne, w, self, e, sw, s, se):
    crowd = nw + n + ne + w + e + sw + s + se
    timer = TIMER.of(oldstate)
    startled = self and ALARM.of(oldstate)
    return OUT.put(timer == 0) | TIMER.put(3 if startled else max(timer - 1, 0)) | ALARM.put(crowd == 2 or crowd > 3)
