"""A sweep: rules × settings × seeds, one row of a CSV file for each run."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from calab.batch import charts, sameness
from calab.batch.executors import Pool
from calab.batch.measures import check_measured, source_of
from calab.batch.outputs import check_files
from calab.batch.results import Results
from calab.batch.resuming import Earlier
from calab.batch.runs import File, listed
from calab.batch.sweep_plan import SweepPlan
from calab.batch.trials import Job, Outcome, Scenario, Subject
from calab.batch.variation import parsed_settings, rule_names
from calab.errors import CalabError, CalabWarning
from calab.formats.files import adding_to
from calab.interrupts import stopping_on_sigterm
from calab.rules.density import Density, DensitySource, density_of
from calab.rules.metrics import Metric
from calab.starts.first_cells import check_start
from calab.starts.inputs import pattern_of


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
    density: DensitySource | None = None,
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
    subjects = _subjects(rules)
    fixed: dict[str, Any] = {}
    for subject in subjects:
        fixed |= parsed_settings(subject.outline, settings or {})
    requests = list(dict.fromkeys(listed(metrics) + source_of(plot_metric)))
    start = None if pattern is None else pattern_of(pattern)
    scenario = Scenario(steps, size, fixed, start, requests, listed(stop), timeout, density_of(density))
    job = Job(subjects, scenario)
    plan = SweepPlan(subjects, vary or {}, seeds)
    _check_varied_densities(job, plan.densities)
    path = Path(out)
    plot_path = Path(plot) if plot else None
    sheet_path = Path(sheet) if sheet else None
    check_files((path, ".csv"), (plot_path, ".png"), (sheet_path, ".png"))
    mark = job.mark(sorted(plan.columns))
    results = Results(path, plan.columns, [each.outline.name for each in subjects], mark.text)

    with stopping_on_sigterm(), adding_to(path), closing(results):
        earlier = Earlier.read(results, plan, mark)
        done = earlier.done
        errors = earlier.errors
        count = before = sum(done)
        wanted = plan.pictured() if sheet else set()
        pictures = {}
        trials = (
            plan.trial(place, place in wanted) for place in range(plan.runs) if not done[place] or place in wanted
        )
        with Pool(workers, scheduler) as pool:
            earlier.check_samples(results, pool, job)
            results.rewrite(plan.respelt)
            progress(count, plan.runs)
            for outcome in pool.outcomes(job, trials):
                place = plan.place(outcome.trial)
                assert place is not None
                if place in wanted:
                    pictures[place] = plan.label(outcome.trial), outcome.picture
                if plot and not outcome.error:
                    check_measured(plot_metric, outcome.metrics)
                if not done[place]:
                    results.add(plan.key(outcome.trial) | _ending(outcome), outcome.metrics)
                    done[place] = 1
                    count += 1
                    errors += bool(outcome.error)
                    progress(count, plan.runs)
        results.rewrite(order=plan.order)  # so the file is the same for any number of workers
        if len(plan.columns) > 1:
            for remark in sameness.twins(subjects, _one_run_of_each(results, plan)):
                warnings.warn(remark, CalabWarning, stacklevel=2)
        if plot_path:
            charts.plot_sweep((row for _, row in results.rows()), plan.columns, plot_metric, plot_path)
    if sheet_path:
        charts.contact_sheet([pictures[place] for place in sorted(pictures)], sheet_path)
    return Sweep(path, plan.runs, errors, count - before)


def _subjects(rules: Any) -> list[Subject]:
    """A text may stand for several rules."""
    sources: list[Any] = []
    for source in rules if isinstance(rules, list | tuple) else [rules]:
        sources += rule_names(source) if isinstance(source, str) else [source]
    return [Subject.of(source) for source in sources]


def _check_varied_densities(job: Job, densities: list[Density]) -> None:
    """Once, rather than as an error in every row."""
    if densities and job.scenario.density:
        raise CalabError("the density cannot be both given and varied")
    for subject, density in product(job.subjects, densities):
        check_start(subject.outline, job.scenario.pattern, density)


def _one_run_of_each(results: Results, plan: SweepPlan) -> Iterator[Outcome]:
    """Of each rule and setting, the run on the first seed, whichever go of the sweep made it."""
    seed = plan.trial(0, picture=False).seed
    seen = set()
    for _, row in results.rows():
        if row["seed"] == str(seed) and row["status"] == "ok" and row.get("table_hash"):
            trial = plan.trial_of(row)
            if trial and plan.place(trial) is not None and trial not in seen:
                seen.add(trial)
                yield Outcome(trial, digest=row["digest"], table=row["table_hash"])


def _ending(outcome: Outcome) -> dict[str, Any]:
    if outcome.error:
        return {"status": "error", "error": outcome.error}
    return {"status": "ok", "digest": outcome.digest, "generation": outcome.generation, "table_hash": outcome.table}
