"""A fair comparison of versions of one setting against the rule's present default. `verdicts` has the statistics."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from calab.batch import promotion, verdicts
from calab.batch.executors import Pool
from calab.batch.measures import check_measured, source_of
from calab.batch.outputs import check_files
from calab.batch.reports import Comparison
from calab.batch.runs import File
from calab.batch.trials import Job, Outcome, Scenario, Subject, Trial
from calab.batch.variation import MOST_RUNS, setting_of, values_of
from calab.batch.verdicts import ERROR, PASS, READS, TOURNAMENT, UNDER, Candidate, Scores
from calab.checks import whole_number
from calab.errors import CalabError
from calab.fingerprint import fingerprint
from calab.formats.files import replacing
from calab.interrupts import stopping_on_sigterm
from calab.rules import python
from calab.rules.assembly import outline
from calab.starts.inputs import pattern_of

MOST_VERSIONS = 8
DEFAULTS = object()
"""As a version: whatever the rule's own text says."""


@dataclass(frozen=True)
class Floor:
    """A named scenario whose mean score must stay within bounds. What it leaves unsaid is as in the comparison."""

    name: str
    metric: str
    least: float = -math.inf
    most: float = math.inf
    seeds: int = 5
    steps: int | None = None
    size: tuple[int, int] | None = None
    pattern: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def breach(self, scores: Scores) -> str:
        mean = float(np.mean(scores.values))
        bound = f"below {self.least:g}" if mean < self.least else f"above {self.most:g}" if mean > self.most else ""
        return bound and f"{self.name}: {self.metric} is {mean:.6g}, {bound}"


def compare(
    rule: Any,
    vary: Mapping[str, Any],
    metric: str,
    *,
    lower: bool = False,
    seeds: int = 30,
    steps: int = 100,
    size: tuple[int, int] | None = None,
    settings: Mapping[str, Any] | None = None,
    pattern: Any = None,
    floors: Iterable[Floor] = (),
    harmful: Mapping[str, Any] | None = None,
    promote: bool = False,
    out: File | None = None,
    plot: File | None = None,
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    announce: Callable[[str], None] = lambda text: None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Comparison:
    """Finds which of the values in `vary` raise the metric (or with `lower`, lower it), and which does so most.

    `harmful` settings should break a floor, which proves that the floors can. `out` gets the whole record as JSON.
    """
    if len(vary) != 1:
        raise CalabError("a comparison varies just one setting")
    [(name, given)] = vary.items()
    subject = Subject.of(rule)
    setting = setting_of(subject.outline, name)
    fixed = {each: setting_of(subject.outline, each).parse(value) for each, value in (settings or {}).items()}
    if name in fixed:
        raise CalabError(f"{name} cannot be both set and varied: the baseline is the rule's own default")
    values = [setting.parse(value) for value in values_of(setting, given)]
    order = list(setting.choices).index if setting.choices else None
    values = sorted((value for value in values if value != subject.outline.settings[name]), key=order)
    if not 0 < len(values) <= MOST_VERSIONS:
        raise CalabError(f"give 1 to {MOST_VERSIONS} values of {name} besides its default, not {len(values)}")
    check_files((Path(out) if out else None, ""), (Path(plot) if plot else None, ".png"))
    scenario = Scenario(
        steps, size, fixed, None if pattern is None else pattern_of(pattern), source_of(metric), (), timeout
    )
    seeds = whole_number("the number of seeds", seeds, 2, MOST_RUNS // 40)

    with stopping_on_sigterm(), Pool(workers, scheduler) as pool:
        bench = _Bench(pool, subject, scenario, name, metric, lower, seeds, list(floors), progress)
        result = bench.result
        first = (len(values) + 1) * (seeds + sum(floor.seeds for floor in bench.floors))
        announce(
            f"{first:,} runs of {steps:,} generations to begin with, and up to {3 * seeds * (len(values) + 1):,} more."
        )
        result.candidates = verdicts.judge(result.baseline, values, bench.read, bench.hold_floors)
        passed = [each for each in result.candidates if each.verdict == PASS]
        result.winner = verdicts.tournament(passed, bench.read)
        if len(passed) > 1:
            rivals = ", ".join(str(each.value) for each in passed)
            result.notes.append(f"{rivals} met on fresh seeds, where a tie goes to the one that is listed first.")
        sound = bench.prove_gate(harmful) if harmful else True
        if result.winner:
            result.promotion = bench.promote(result.winner, promote) if sound else "Blocked: the floors are unproven."
    if out:
        with replacing(Path(out)) as file:
            record = json.loads(json.dumps(asdict(result), default=str), parse_constant=lambda infinity: None)
            file.write(json.dumps(record, indent=1).encode())
    if plot:
        result.plot(Path(plot))
    return result


class _Bench:
    """Does the runs that the statistics ask for, and keeps the record."""

    def __init__(
        self,
        pool: Pool,
        subject: Subject,
        scenario: Scenario,
        name: str,
        metric: str,
        lower: bool,
        seeds: int,
        floors: list[Floor],
        progress: Callable[[int, int], None],
    ) -> None:
        self._pool, self._subject, self._scenario, self._seeds = pool, subject, scenario, seeds
        self.floors, self._progress, self._done, self._total = floors, progress, 0, 0
        self._floor_scenarios = [self._scenario_of(floor) for floor in floors]
        rule, code = subject.outline, Job([subject], scenario).mark(name, metric, lower).text
        # Seeds follow from the question, so a rerun repeats it anywhere, and a new baseline or metric gets fresh ones.
        question = fingerprint(rule.name, rule.source, dict(rule.settings), name, metric, lower, scenario.identity)
        self._first_seed = 10**6 + int(question.hex, 16) % 10**9
        plan = dict(
            calab=version("calab"), code=code, steps=scenario.steps, size=scenario.size, settings=scenario.settings
        )
        self.result = Comparison(
            rule.name, name, rule.settings[name], metric, lower, plan | {"floors": list(map(asdict, floors))}
        )
        if not floors:
            self.result.notes.append("No floors were given, so nothing guards what the metric misses.")

    def read(self, title: str, values: Sequence[Any]) -> dict[Any, Scores]:
        scores = self._run(title, self._subject, self._scenario, self.result.metric, values, self._seeds_of(title))
        sign = -1 if self.result.lower else 1
        return {value: each._replace(values=[sign * score for score in each.values]) for value, each in scores.items()}

    def hold_floors(self, candidates: list[Candidate]) -> None:
        if not (candidates and self.floors):
            return
        baseline = self.result.baseline
        scores = self._floor_scores("floor", self._subject, [baseline, *(each.value for each in candidates)])
        if fault := self._floor_fault(scores, baseline):
            self.result.notes.append(f"The baseline itself fails a floor: {fault[1]}")
        for each in candidates:
            if fault := self._floor_fault(scores, each.value):
                each.ends(*fault)
            elif all(family[each.value].digests == family[baseline].digests for family in scores):
                self.result.notes.append(f"No floor exercises {each.value}: they show only that nothing else broke.")

    def prove_gate(self, harmful: Mapping[str, Any]) -> bool:
        outline = self._subject.outline
        changes = {name: setting_of(outline, name).parse(value) for name, value in harmful.items()}
        fault = self._floor_fault(self._floor_scores("harmful", self._subject, [DEFAULTS], changes), DEFAULTS)
        sound = bool(fault and fault[0] == UNDER)
        shown = ", ".join(f"{name}={value}" for name, value in changes.items())
        self.result.notes.append(
            f"The harmful {shown} " + (f"gives {fault[0]}: {fault[1]}." if fault else "breaks no floor.")
        )
        return sound

    def promote(self, winner: Candidate, write: bool) -> str:
        """Checks that the edited text, with no override, gives the very worlds that were measured."""
        rule, name = self._subject.outline, self.result.setting
        try:
            source = promotion.with_default(rule, name, winner.value)
            assert rule.path
            edited = Subject(outline(python.draft(source, rule.path), {}))
            seeds = [seed for title in READS for seed in self._seeds_of(title)]
            again = self._run("promotion", edited, self._scenario, self.result.metric, [DEFAULTS], seeds)[DEFAULTS]
            measured = [
                run["digest"] for run in self.result.runs if run["read"] in READS and run["version"] == winner.value
            ]
            if list(again.digests) != measured:
                raise CalabError(
                    f"with {name}={winner.value} as its default, the rule does not give the measured worlds"
                )
            if fault := self._floor_fault(self._floor_scores("promotion floor", edited, [DEFAULTS]), DEFAULTS):
                raise CalabError(fault[1])
            done = promotion.write(rule, source) if write else "Add --promote to write it."
        except CalabError as error:
            return f"Blocked: {error}."
        self.result.promoted = write
        return f"Checked by digest on {len(seeds)} seeds. {done}"

    def _seeds_of(self, title: str) -> range:
        first = self._first_seed + self._seeds * (*READS, TOURNAMENT).index(title)
        return range(first, first + self._seeds)

    def _scenario_of(self, floor: Floor) -> Scenario:
        base, rule = self._scenario, self._subject.outline
        whole_number(f"the seeds of {floor.name}", floor.seeds, 1, MOST_RUNS // 40)
        own = {name: setting_of(rule, name).parse(value) for name, value in floor.settings.items()}
        pattern = pattern_of(floor.pattern) if floor.pattern else base.pattern
        steps = base.steps if floor.steps is None else floor.steps
        return replace(
            base,
            steps=steps,
            size=floor.size or base.size,
            settings={**base.settings, **own},
            pattern=pattern,
            metrics=source_of(floor.metric),
        )

    def _floor_scores(
        self, title: str, subject: Subject, values: Sequence[Any], changes: Mapping[str, Any] | None = None
    ) -> list[dict[Any, Scores]]:
        return [
            self._run(
                f"{title} {floor.name}", subject, replace(scenario, settings={**scenario.settings, **(changes or {})}),
                floor.metric, values, range(floor.seeds),
            )
            for floor, scenario in zip(self.floors, self._floor_scenarios, strict=True)
        ]  # fmt: skip

    def _floor_fault(self, scores: list[dict[Any, Scores]], value: Any) -> tuple[str, str] | None:
        families = [(floor, family[value]) for floor, family in zip(self.floors, scores, strict=True)]
        errors = [(ERROR, f"{floor.name}: {own.errors[0]}") for floor, own in families if own.errors]
        return next(iter(errors or [(UNDER, breach) for floor, own in families if (breach := floor.breach(own))]), None)

    def _run(
        self, title: str, subject: Subject, scenario: Scenario, metric: str, values: Sequence[Any], seeds: Sequence[int]
    ) -> dict[Any, Scores]:
        def trial(value: Any, seed: int) -> Trial:
            return Trial(0, () if value is DEFAULTS else ((self.result.setting, value),), seed)

        self._total += len(values) * len(seeds)
        outcomes: dict[Trial, Outcome] = {}
        for outcome in self._pool.outcomes(
            Job([subject], scenario), (trial(value, seed) for value in values for seed in seeds)
        ):
            if not outcome.error:
                check_measured(metric, outcome.metrics)
                if not math.isfinite(score := outcome.metrics.get(metric, 0)):
                    outcome = outcome._replace(error=f"{metric} is {score}")
            outcomes[outcome.trial], self._done = outcome, self._done + 1
            self._progress(self._done, self._total)
        scores = {}
        for value in values:
            runs = [outcomes[trial(value, seed)] for seed in seeds]
            numbers = [math.nan if each.error else float(each.metrics.get(metric, 0)) for each in runs]
            errors = [f"seed {each.trial.seed}: {each.error}" for each in runs if each.error]
            scores[value] = Scores(numbers, [each.digest for each in runs], errors)
            self.result.runs += [
                dict(read=title, version=None if value is DEFAULTS else value, seed=each.trial.seed,
                     score=None if each.error else number, digest=each.digest, error=each.error)
                for each, number in zip(runs, numbers, strict=True)
            ]  # fmt: skip
        return scores
