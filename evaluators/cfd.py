"""A wind tunnel by the lattice Boltzmann method (D2Q9). State 255 is a barrier; the others picture the flow.

Each cell holds nine amounts of fluid, one for each way it can move in a
step. They relax towards their equilibrium, move on, and bounce back from
barriers. The set-up follows Daniel V. Schroeder's simulation, which WebCA
adapted.
"""

from typing import Annotated, Literal

import numpy as np

from calab import Between, CalabError, compiled, per_grid

BARRIER, SUBSTEPS = 255, 10
DX = np.array([0, 1, 0, -1, 0, 1, -1, -1, 1])
DY = np.array([0, 0, 1, 0, -1, 1, 1, -1, -1])
OPPOSITE = np.array([0, 3, 4, 1, 2, 7, 8, 5, 6])
WEIGHT = np.float32([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)

Speed = Annotated[float, Between(0, 0.12)]


def equilibrium(way, density, ux, uy):
    along = np.float32(3 * DX[way]) * ux + np.float32(3 * DY[way]) * uy
    one, half = np.float32(1), np.float32(0.5)
    return WEIGHT[way] * density * (one + along + half * along * along - (one + half) * (ux * ux + uy * uy))


def free_stream(speed):
    return np.float32([equilibrium(way, 1, speed, 0) for way in range(9)])[:, None, None]


@per_grid(layers={"density": "float32", "ux": "float32", "uy": "float32", "curl": "float32"})
def cfd(
    cells, records, density, ux, uy, curl,
    *, speed: Speed = 0.1, viscosity: Annotated[float, Between(0.005, 0.2)] = 0.02,
    show: Literal["curl", "density", "ux", "uy", "speed"] = "curl", contrast: Annotated[int, Between(-10, 20)] = 0,
):  # fmt: skip
    open_rows = np.flatnonzero((cells != BARRIER).any(axis=1))
    if len(open_rows) < 3 or cells.shape[1] < 3:
        return
    band = slice(open_rows[0], open_rows[-1] + 1)
    fluid = np.ascontiguousarray(records["fluid"][:, band])
    fluid[:, [0, -1], :] = fluid[:, :, [0, -1]] = free_stream(speed)
    barriers = np.argwhere(cells[band][1:-1, 1:-1] == BARRIER) + 1
    blow(fluid, barriers, np.float32(1 / (3 * viscosity + 0.5)), density[band], ux[band], uy[band])
    if not (density[band][len(open_rows) // 2] > 0).all():
        raise CalabError("the flow has become unstable. Start again with less speed or more viscosity.")
    records["fluid"][:, band] = fluid

    curl[1:-1, 1:-1] = ux[2:, 1:-1] - ux[:-2, 1:-1] - uy[1:-1, 2:] + uy[1:-1, :-2]  # anticlockwise on screen
    gain = 1.2**contrast
    shade = {
        "curl": lambda: 5 * gain * curl + 0.5,
        "density": lambda: 6 * gain * (density - 1) + 0.5,
        "ux": lambda: 2 * gain * ux + 0.5,
        "uy": lambda: -2 * gain * uy + 0.5,
        "speed": lambda: 4 * gain * np.hypot(ux, uy),
    }[show]()
    np.copyto(cells, 1.5 + 253 * np.nan_to_num(shade).clip(0, 1), "unsafe", where=cells != BARRIER)


@cfd.on_start
def still_air(cells, records, density, ux, *, speed: Speed = 0.1):
    records["fluid"] = np.tile(free_stream(speed), (1, *cells.shape))
    density[:], ux[:] = 1, speed


@cfd.on_load
def check(cells, records):
    if records["fluid"].shape != (9, *cells.shape):  # the loops below do not check their indices
        raise CalabError("the saved fluid does not fit this world")


def collide_and_stream(old, new, relaxation, density, ux, uy):
    """One row at a time and one way at a time, so that every loop runs on vectors."""
    _, height, width = old.shape
    for y in range(height):
        rho, u, v = density[y], ux[y], uy[y]
        f = old[:, y]
        for x in range(width):
            rho[x] = f[0, x] + f[1, x] + f[2, x] + f[3, x] + f[4, x] + f[5, x] + f[6, x] + f[7, x] + f[8, x]
        for x in range(width):
            u[x] = f[1, x] + f[5, x] + f[8, x] - f[3, x] - f[6, x] - f[7, x]
        for x in range(width):
            v[x] = f[2, x] + f[5, x] + f[6, x] - f[4, x] - f[7, x] - f[8, x]
        np.divide(u, rho, u)
        np.divide(v, rho, v)
        for way in range(9):
            if 0 < y + DY[way] < height - 1:  # the edges stay as they are
                start = 1 - DX[way]
                here, there = old[way, y, start:], new[way, y + DY[way], 1:]
                rho_here, u_here, v_here = rho[start:], u[start:], v[start:]
                for x in range(width - 2):
                    there[x] = here[x] + relaxation * (equilibrium(way, rho_here[x], u_here[x], v_here[x]) - here[x])


@compiled(checked=False)
def blow(fluid, barriers, relaxation, density, ux, uy):
    old, new = fluid, fluid.copy()
    for _ in range(SUBSTEPS):  # an even number, so the result ends in `fluid`
        for way in (3, 6, 7):  # the outlet sends back upstream whatever its neighbour does
            old[way, 1:-1, -1] = old[way, 1:-1, -2]
        collide_and_stream(old, new, relaxation, density, ux, uy)
        for y, x in barriers:
            for way in range(1, 9):
                new[OPPOSITE[way], y - DY[way], x - DX[way]] = new[way, y, x]
        old, new = new, old
