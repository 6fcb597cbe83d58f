"""The billiard-ball machine: balls bounce off mirrors and off each other, and lose nothing.

In each 2×2 block a lone particle crosses to the far corner, two on a
diagonal switch to the other diagonal, and all else stands still. A ball
is two particles in file. Where two balls may meet, the path that they
leave by says whether both came: an AND gate. By Norman Margolus (1984),
after Fredkin and Toffoli's billiard-ball computer.
"""

from calab import Bits, rule

PARTICLE, ECHO, PAINT = Bits(0), Bits(1), Bits(2, 6)


@rule(worldtype=13, ocodereq="margolus", patreq="bbm", palreq="bbm")
def bbm(cw, ccw, opp, row, column, oldstate):
    here, cw, ccw, opp = PARTICLE.of(oldstate), PARTICLE.of(cw), PARTICLE.of(ccw), PARTICLE.of(opp)
    particles = here + cw + ccw + opp
    if particles == 1:
        arriving = opp
    elif particles == 2 and here == opp:
        arriving = cw
    else:
        arriving = here
    return PARTICLE.put(arriving) | ECHO.put(here) | PAINT.keep(oldstate)
