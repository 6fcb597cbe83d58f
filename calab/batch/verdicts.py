"""The statistics of a comparison. It knows nothing of worlds: it asks for scores, and gives verdicts.

A read runs candidates and the baseline on the same seeds. The first only nominates: a candidate must then pass
two more on fresh seeds, and hold every floor. If several do, they meet in a tournament on fresh seeds again.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from calab.batch.charts import mean_and_error

ALPHA = 0.02
"""In each read, the chance that any candidate with no real effect passes."""
READS = ("first read", "held-out read 1", "held-out read 2")
TOURNAMENT = "tournament"
PASS, NO_GAIN, UNDER, DEAD, ERROR = "PASS", "NO GAIN", "UNDER", "DEAD", "ERROR"


class Scores(NamedTuple):
    """One version's runs in one read, seed by seed. Higher is better."""

    values: Sequence[float]
    digests: Sequence[str]
    errors: Sequence[str] = ()


class Gain(NamedTuple):
    """The paired differences from the baseline in one read."""

    n: int
    mean: float
    error: float
    p: float
    """One-sided, after Holm's correction."""


@dataclass
class Candidate:
    value: Any
    verdict: str = PASS
    note: str = ""
    gains: list[Gain] = field(default_factory=list)

    def ends(self, verdict: str, note: str) -> None:
        self.verdict, self.note = verdict, note


Read = Callable[[str, Sequence[Any]], Mapping[Any, Scores]]
"""Runs the named read for some versions."""


def judge(
    baseline: Any, values: Sequence[Any], read: Read, floors: Callable[[list[Candidate]], None]
) -> list[Candidate]:
    """`floors` ends those candidates that break one."""
    candidates = [Candidate(value) for value in values]
    for name in READS:
        if not (standing := [each for each in candidates if each.verdict == PASS]):
            break
        scores = read(name, [baseline, *(each.value for each in standing)])
        base, tested = scores[baseline], {}
        for each in standing:
            own = scores[each.value]
            if errors := [*own.errors, *(f"the baseline: {error}" for error in base.errors)]:
                each.ends(ERROR, errors[0])
            elif not (differences := np.subtract(own.values, base.values)).any() and name == READS[0]:
                same = list(own.digests) == list(base.digests)
                each.ends(DEAD, "it never changed the world" if same else "it changes the world, but not this metric")
            else:
                tested[each.value] = differences
        measured = [each for each in standing if each.value in tested]
        for each, gain in zip(measured, _gains(list(tested.values())), strict=True):
            each.gains.append(gain)
            if gain.p > ALPHA:
                each.ends(NO_GAIN, f"it missed the bar in the {name}")
        if name == READS[0]:
            floors(measured)
    return candidates


def tournament(passed: Sequence[Candidate], read: Read) -> Candidate | None:
    """The best of several or, of those that cannot be told from the best, the first. None after an error."""
    if len(passed) < 2:
        return passed[0] if passed else None
    scores = read(TOURNAMENT, [each.value for each in passed])
    if failed := [each for each in passed if scores[each.value].errors]:
        for each in failed:
            each.ends(ERROR, scores[each.value].errors[0])
        return None
    best = max(passed, key=lambda each: float(np.mean(scores[each.value].values)))
    others = [each for each in passed if each is not best]
    leads = _gains([np.subtract(scores[best.value].values, scores[each.value].values) for each in others])
    beaten = [each for each, lead in zip(others, leads, strict=True) if lead.p <= ALPHA]
    for each in beaten:
        each.note = f"{best.value} beat it in the tournament"
    return next(each for each in passed if each not in beaten)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction: each may be held against the one bar."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1))
    return list(map(float, corrected.clip(max=1)))


def _gains(differences: Sequence[Any]) -> list[Gain]:
    """One-sided paired t-tests."""
    summaries = [(len(each), *mean_and_error(each)) for each in differences]
    p_values = [float(stats.t.sf(mean / error, n - 1)) if error else float(mean <= 0) for n, mean, error in summaries]
    return [Gain(*summary, p) for summary, p in zip(summaries, holm(p_values) if p_values else [], strict=True)]
