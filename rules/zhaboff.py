"""ZhaboFF: Zhabo's tube worms with a plain threshold, which makes tight, square-cornered spirals.

A worm that is out takes fright when at least two of its neighbours are
out, and hides while a timer runs down. Each pinwheel of the start winds
up, and its spiral slowly takes over. With a threshold of 3 this is
CelLab's ZhaboF. After the tube worms of Tommaso Toffoli and Norman
Margolus.
"""

from typing import Annotated

from calab import Between, Bits, rule

OUT, TIMER, ALARM = Bits(0), Bits(1, 2), Bits(3)


@rule(patreq="zhabo", palreq="zhabo")
def zhaboff(oldstate, nw, n, ne, w, self, e, sw, s, se, *, threshold: Annotated[int, Between(1, 8)] = 2):
    crowd = nw + n + ne + w + e + sw + s + se
    timer = TIMER.of(oldstate)
    startled = self and ALARM.of(oldstate)
    return OUT.put(timer == 0) | TIMER.put(3 if startled else max(timer - 1, 0)) | ALARM.put(crowd >= threshold)
