"""Many runs of a rule, each in a worker process that may hang or crash without harm to the rest."""

import os
import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from time import perf_counter
from typing import NamedTuple

from calab import sending
from calab.batch.marks import Mark, behaviour_of, mark_of, table_mark
from calab.batch.measures import check_requests
from calab.batch.runs import run
from calab.batch.variation import DENSITY, is_start_density
from calab.blame import explain
from calab.checks import MOST_GENERATIONS, checked_size, whole_number
from calab.errors import CalabError
from calab.formats.records import Pattern
from calab.lab.views import thumbnail
from calab.lab.worker import report
from calab.rules import python, settings
from calab.rules.density import Density, DensitySource
from calab.rules.generation import RuleSource, without_calling
from calab.rules.languages import is_sandboxed
from calab.rules.metrics import Metric
from calab.rules.record import Rule
from calab.rules.settings import Value
from calab.starts.first_cells import check_start
from calab.starts.start import own_pattern
from calab.world import World

HEARTBEAT_SECONDS = 0.2

Varied = tuple[tuple[str, Value], ...]
"""The names and values of the settings that differ between runs."""


@dataclass(frozen=True, eq=False)
class Subject:
    """A rule whose table is yet to be made. It carries all that it needs, so a worker needs only calab."""

    outline: Rule

    @classmethod
    def of(cls, source: RuleSource | Rule) -> "Subject":
        """No rule function is called here: only a worker can be stopped if one hangs."""
        if isinstance(source, Rule):
            return cls(source)
        return cls(without_calling(source))

    def rule(self, given: Mapping[str, object]) -> Rule:
        values = settings.resolve(self.outline.controls, {**self.outline.settings, **given})
        rule = replace(self.outline, settings=values)
        if rule.entries and rule.settings == self.outline.settings:
            return rule
        if rule.maker:
            return python.tabulated(rule)
        # A table in another language has no settings, so there they are all the evaluator's.
        if not is_sandboxed(rule.path):
            raise CalabError("this rule is only a table by now. To vary its settings, give its function.")
        return rule

    @property
    def identity(self) -> object:
        rule = self.outline
        return rule.name, behaviour_of(rule), python.definition_of(rule), rule.pattern


@dataclass(frozen=True, eq=False)
class Scenario:
    """What all runs of a sweep share."""

    steps: int = 100
    size: tuple[int, int] | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    pattern: Pattern | None = None
    metrics: Sequence[str | Metric] = ()
    stop: Sequence[str] = ()
    timeout: float | None = None
    density: Density | None = None

    def __post_init__(self) -> None:
        check_requests(self.metrics, self.stop)
        whole_number("the number of steps", self.steps, 0, MOST_GENERATIONS)
        if self.size is not None:
            checked_size(self.size)

    @property
    def identity(self) -> object:
        size = self.size and tuple(map(int, self.size))
        metrics = sorted(self.metrics, key=lambda each: str(getattr(each, "__name__", each)))
        start = self.density or self.pattern
        return int(self.steps), size, sorted(self.settings.items()), start, metrics, sorted(self.stop)


@dataclass(frozen=True, eq=False)
class Job:
    """Pickled once, and unpickled once in each worker."""

    subjects: Sequence[Subject]
    scenario: Scenario

    def __post_init__(self) -> None:
        scenario = self.scenario
        for subject in self.subjects:
            if scenario.density:
                check_start(subject.outline, scenario.pattern, scenario.density)
            elif not scenario.pattern:
                own_pattern(subject.outline)

    @cached_property
    def packed(self) -> bytes:
        """With a number of its own, or a cluster's workers would take it for the last one, and keep its tables."""
        try:
            return sending.packed((self.subjects, self.scenario, os.urandom(8)), self.scenario.metrics)
        except sending.UNSENDABLE as error:
            raise CalabError(f"the rule or a metric uses something that cannot be sent to a worker: {error}") from None

    def mark(self, *more: object) -> Mark:
        return mark_of([subject.identity for subject in self.subjects], self.scenario.identity, *more)


class Trial(NamedTuple):
    subject: int
    settings: Varied
    seed: int
    picture: bool = False
    table_only: bool = False
    """Whether to stop once the table is made."""


class Outcome(NamedTuple):
    trial: Trial
    error: str = ""
    digest: str = ""
    generation: int | None = None
    metrics: Mapping[str, float] = {}
    picture: Pattern | None = None
    table: str = ""


def perform(packed: bytes, trials: Sequence[Trial]) -> None:
    """In a worker: reports an outcome for each trial in turn, with signs of life in between."""
    for trial in trials:
        try:
            report(_outcome(packed, trial))
        except Exception as error:
            report(Outcome(trial, str(error) if isinstance(error, CalabError) else explain(error)))


def _outcome(packed: bytes, trial: Trial) -> Outcome:
    subjects, scenario = _unpacked(packed)
    varied = dict(trial.settings)
    density: DensitySource | None = scenario.density
    if is_start_density(subjects[trial.subject].outline, DENSITY.name):
        density = varied.pop(DENSITY.name, density)
    made = _rule(packed, trial.subject, tuple(varied.items()))
    if isinstance(made, CalabError):
        return Outcome(trial, str(made))
    rule, table = made
    if trial.table_only:
        return Outcome(trial, table=table)
    began = heard = perf_counter()

    def progress(done: int) -> None:
        nonlocal heard
        if (now := perf_counter()) - heard > HEARTBEAT_SECONDS:
            heard = now
            report()
        if scenario.timeout and now - began > scenario.timeout and done < scenario.steps:
            raise CalabError(f"the run was stopped after {scenario.timeout:g} seconds")

    world = World(rule, scenario.size, trial.seed, threads=1, pattern=scenario.pattern, density=density)
    result = run(world, scenario.steps, metrics=scenario.metrics, stop=scenario.stop, progress=progress)
    picture = thumbnail(world, 320) if trial.picture else None
    return Outcome(
        trial,
        digest=result["digest"],
        generation=result["generation"],
        metrics=result["metrics"],
        picture=picture,
        table=table,
    )


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> tuple[Sequence[Subject], Scenario]:
    subjects, scenario, _ = pickle.loads(packed)
    return subjects, scenario


@lru_cache(maxsize=16)
def _rule(packed: bytes, subject: int, varied: Varied) -> tuple[Rule, str] | CalabError:
    """With its table's mark. Once for all seeds, whether it works or not."""
    subjects, scenario = _unpacked(packed)
    try:
        rule = subjects[subject].rule({**scenario.settings, **dict(varied)})
    except CalabError as error:
        return error
    return rule, table_mark(rule)
