"""Do hunters change what browsers evolve?

    python examples/hollow_hunters.py

Each seed grows one valley twice, with hunters and without. The two are the same until the hunters come, in year 3.
Browsers in one valley are kin, so the unit is the valley: a trait's difference is taken within each pair, and tested
over the pairs. Eleven traits are tried, so the intervals are widened to hold for all of them at once (Bonferroni).

It writes hunters.png, and keeps its runs in hunters.csv and hunters-years.csv: stop it, and it goes on from there.
"""

import argparse

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

import calab
from calab.worldtypes.hollow import TRAITS, YEAR

ARMS = {"without hunters": 0, "with hunters": 6}
"""Placement draws."""
FIRST_SEED = 3001
CONFIDENCE = 0.95


def grow(seeds, years, workers):
    """Each trait's mean among the browsers, as [arm, seed, year]."""
    census = calab.sweep(
        "hollow",
        {"hunters": list(ARMS.values())},
        seeds=range(FIRST_SEED, FIRST_SEED + seeds),
        steps=years * YEAR,
        every=YEAR,
        out="hunters.csv",
        census="hunters-years.csv",
        workers=workers,
    ).census
    rows = np.flatnonzero((census["seed"] < FIRST_SEED + seeds) & (census["generation"] > 0))
    has_hunters = census["hunters"].astype(int) > 0
    rows = rows[np.lexsort([each[rows] for each in (census["generation"], census["seed"], has_hunters)])]
    return {trait: census[f"browser_mean_{trait}"][rows].astype(float).reshape(2, seeds, years) for trait in TRAITS}


def effect(means):
    """What hunters add in the last year, in percent of the mean without them, and the half-width of its interval."""
    without, hunted = means[:, ~np.isnan(means[:, :, -1]).any(axis=0), -1]  # NaN is where the browsers died out
    differences = 100 * (hunted - without) / without.mean()
    quantile = stats.t.ppf(1 - (1 - CONFIDENCE) / 2 / len(TRAITS), len(differences) - 1)
    return differences.mean(), quantile * stats.sem(differences)


def draw(means, effects):
    figure = Figure((10, 4), layout="constrained")
    summary, course = figure.subplots(1, 2)
    sizes, widths = np.transpose(list(effects.values()))
    summary.errorbar(sizes, list(effects), xerr=widths, fmt="o", color="black")
    summary.axvline(0, color="grey", linewidth=0.8)
    summary.invert_yaxis()
    summary.set(xlabel="change that hunters make, %", title=f"Browsers in the last year ({CONFIDENCE:.0%}, jointly)")

    clearest = max(effects, key=lambda trait: abs(effects[trait][0]) / (effects[trait][1] or np.inf))
    years = 1 + np.arange(means[clearest].shape[-1])
    for arm, valleys, colour in zip(ARMS, means[clearest], ("tab:green", "tab:red"), strict=True):
        course.plot(years, valleys.T, color=colour, alpha=0.25, linewidth=0.8)
        course.plot(years, np.nanmean(valleys, axis=0), color=colour, linewidth=2.5, label=arm)
    course.set(xlabel="year", ylabel=f"mean {clearest}", title="The clearest trait, in each valley")
    course.legend()
    figure.savefig("hunters.png", dpi=100)


def main():
    parser = argparse.ArgumentParser(description="Do hunters change what browsers evolve?")
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--years", type=int, default=50)
    parser.add_argument("--workers", type=int)
    given = parser.parse_args()
    if given.seeds < 2 or given.years < 1:
        parser.error("it needs at least 2 seeds and 1 year")

    means = grow(given.seeds, given.years, given.workers)
    effects = {trait: effect(each) for trait, each in means.items()}
    for trait, (size, width) in effects.items():
        without, hunted = np.nanmean(means[trait][:, :, -1], axis=1)
        verdict = "changed" if abs(size) > width else "no change shown"
        print(f"{trait:<11}{without:8.3f} without, {hunted:8.3f} with: {size:+6.1f} ± {width:4.1f} %  {verdict}")
    draw(means, effects)


if __name__ == "__main__":
    main()
