"""A sweep: rules × settings × seeds, one row of a CSV file for each run."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from calab.batch import charts
from calab.batch.executors import Pool
from calab.batch.measures import check_measured, source_of
from calab.batch.results import LAST, MIDDLE, Results, Row
from calab.batch.runs import File, listed
from calab.batch.tables import cell
from calab.batch.trials import Job, Scenario, Subject, Trial
from calab.batch.variation import MOST_RUNS, rule_names, setting_of, values_of
from calab.errors import CalabError
from calab.rules.inputs import pattern_of
from calab.rules.metrics import Metric
from calab.rules.prologue import whole_number
from calab.world import COUNT_NAMES, MOST_SEED

MOST_PICTURES = 256


class Sweep(NamedTuple):
    path: Path
    runs: int
    errors: int
    ran: int
    """Of the runs, those that were not in the file yet."""


def sweep(
    rules: Any,
    vary: Mapping[str, Any] | None = None,
    *,
    out: File,
    seeds: int | Iterable[int] = 1,
    steps: int = 100,
    size: tuple[int, int] | None = None,
    settings: Mapping[str, Any] | None = None,
    pattern: Any = None,
    metrics: Iterable[str | Metric] = (),
    stop: Iterable[str] = (),
    timeout: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    plot: File | None = None,
    plot_metric: str = "population",
    sheet: File | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Sweep:
    """Runs each rule with each combination of the values in `vary`, all on the same seeds.

    `seeds` is a list, or a number of them from 0. Run again, it does only what `out` lacks.
    """
    sources = rules if isinstance(rules, list | tuple) else [rules]
    subjects = [
        Subject.of(each) for source in sources for each in (rule_names(source) if isinstance(source, str) else [source])
    ]
    fixed = {
        name: setting_of(each.outline, name).parse(value)
        for each in subjects
        for name, value in (settings or {}).items()
    }
    requests = list(dict.fromkeys(listed(metrics) + source_of(plot_metric)))
    job = Job(
        subjects,
        Scenario(steps, size, fixed, None if pattern is None else pattern_of(pattern), requests, listed(stop), timeout),
    )
    plan = _Plan(subjects, vary or {}, seeds)
    for picture in filter(None, (plot, sheet)):
        charts.check_picture(Path(picture))

    with closing(Results(Path(out), plan.columns, job.fingerprint(plan.columns))) as results:
        done, errors = bytearray(plan.runs), 0
        for row in results.rows():
            if (place := plan.place(row)) is None:
                raise results.foreign()
            done[place], errors = 1, errors + (row["status"] != "ok")
        results.rewrite()
        count = before = sum(done)
        wanted = plan.pictured() if sheet else set()
        pictures = {}
        trials = (
            plan.trial(place, place in wanted) for place in range(plan.runs) if not done[place] or place in wanted
        )
        with Pool(workers, scheduler) as pool:
            progress(count, plan.runs)
            for outcome in pool.outcomes(job, trials):
                place = plan.place(key := plan.key(outcome.trial))
                assert place is not None
                if place in wanted:
                    pictures[place] = plan.label(key), outcome.picture
                if plot and not outcome.error:
                    check_measured(plot_metric, outcome.metrics)
                if not done[place]:
                    status = {"status": "error" if outcome.error else "ok", "error": outcome.error}
                    ended = {} if outcome.error else {"digest": outcome.digest, "generation": outcome.generation}
                    results.add(key | status | ended, outcome.metrics)
                    done[place], count, errors = 1, count + 1, errors + bool(outcome.error)
                    progress(count, plan.runs)
        results.rewrite(order=lambda row: plan.place(row) or 0)  # so the file is the same for any number of workers
        if plot:
            charts.plot_sweep(results.rows(), plan.columns, plot_metric, Path(plot))
    if sheet:
        charts.contact_sheet([pictures[place] for place in sorted(pictures)], Path(sheet))
    return Sweep(Path(out), plan.runs, errors, count - before)


class _Plan:
    """Numbers the runs, with the seeds innermost, so that a worker uses each table many times in a row."""

    def __init__(self, subjects: list[Subject], vary: Mapping[str, Any], seeds: int | Iterable[int]) -> None:
        rules = [subject.outline for subject in subjects]
        if not rules:
            raise CalabError("a sweep needs a rule")
        if len({rule.name for rule in rules}) < len(rules):
            raise CalabError("the rules of a sweep need different names")
        self._varied = list(vary)
        values = [[values_of(setting_of(rule, name), given) for rule in rules][0] for name, given in vary.items()]  # noqa: RUF015
        seeds = range(whole_number("the number of seeds", seeds, 1, MOST_RUNS)) if isinstance(seeds, int) else seeds
        if isinstance(seeds, range) and seeds[MOST_RUNS:]:
            raise CalabError(f"a sweep has at most {MOST_RUNS:,} runs")
        self._seeds = {whole_number("a seed", seed, 0, MOST_SEED): None for seed in seeds}
        self.runs = len(rules) * prod(map(len, values)) * len(self._seeds)
        if not 0 < self.runs <= MOST_RUNS:
            raise CalabError(f"a sweep has 1 to {MOST_RUNS:,} runs, and this one would have {self.runs:,}")
        taken = ("rule", *MIDDLE, *LAST, *COUNT_NAMES)
        self.columns = ["rule", *("set_" * (name in taken) + name for name in vary)]
        self._names, self._seed_list = [rule.name for rule in rules], list(self._seeds)
        self._points = list(product(range(len(rules)), *values))
        self._point_numbers = {
            (cell(self._names[rule]), *map(cell, rest)): i for i, (rule, *rest) in enumerate(self._points)
        }
        self._seed_numbers = {str(seed): i for i, seed in enumerate(self._seeds)}

    def trial(self, place: int, picture: bool) -> Trial:
        point, seed = divmod(place, len(self._seeds))
        rule, *values = self._points[point]
        return Trial(rule, tuple(zip(self._varied, values, strict=True)), self._seed_list[seed], picture)

    def key(self, trial: Trial) -> Row:
        values = [self._names[trial.subject], *(value for _, value in trial.settings)]
        return dict(zip(self.columns, map(cell, values), strict=True)) | {"seed": str(trial.seed)}

    def place(self, row: Row) -> int | None:
        point, seed = (
            self._point_numbers.get(tuple(row[name] for name in self.columns)),
            self._seed_numbers.get(row["seed"]),
        )
        return None if point is None or seed is None else point * len(self._seeds) + seed

    def label(self, key: Row) -> str:
        return " ".join(
            [key["rule"]] * (len(self._names) > 1) + [f"{name}={value}" for name, value in list(key.items())[1:]]
        )

    def pictured(self) -> set[int]:
        """The runs for a contact sheet: each point, with as many of the first seeds as there is room for."""
        seeds = range(min(len(self._seeds), max(1, 64 // len(self._points))))
        return {
            point * len(self._seeds) + seed for point in range(min(len(self._points), MOST_PICTURES)) for seed in seeds
        }
