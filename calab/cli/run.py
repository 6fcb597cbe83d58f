"""calab run"""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from time import monotonic
from typing import Annotated

import typer

from calab.cli import options
from calab.errors import CalabError

INTERRUPTED = 130
QUIET_SECONDS = 1.0
"""A run that ends sooner shows no progress."""


def command(
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A rule, a pattern that names its rule, or a .calab world.")
    ],
    rule: Annotated[
        str | None, typer.Option("--rule", metavar="FILE", help="The rule for a pattern or a saved world.")
    ] = None,
    pattern: options.Pattern = None,
    palette: options.Palette = None,
    size: options.Size = None,
    steps: Annotated[int, typer.Option(metavar="N", min=0, help="Generations to run.")] = 100,
    seed: options.Seed = None,
    settings: options.Settings = None,
    threads: Annotated[
        int | None, typer.Option(metavar="N", help="The most threads to use.  [default: all cores]")
    ] = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Write the last generation: .png, .npy, .rle, .calab and more. Repeatable."),
    ] = None,
    census: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write the metrics as the run goes.")] = None,
    every: Annotated[int, typer.Option(metavar="K", min=1, help="Generations between rows of the census.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")] = False,
) -> None:
    """Run a rule without a window."""
    from calab.batch.run import run, summary
    from calab.batch.sources import open_world
    from calab.formats.files import check_writable

    if census:
        if census.suffix.lower() != ".csv":
            raise CalabError("a census is written as CSV, so its name must end in .csv", census)
        check_writable(census)
    with redirect_stdout(sys.stderr):  # whatever the rule prints
        world = open_world(
            source, options.parse_settings(settings), rule, pattern=pattern,
            size=options.parse_size(size), seed=seed, threads=threads, palette=palette,
        )  # fmt: skip
        for path in out or []:
            world.check_saving(path)
        try:
            with _progress(steps) as progress:
                seconds = run(world, steps, census, every, progress)
        except KeyboardInterrupt:
            print(f"calab: interrupted at generation {world.generation:,}")
            raise typer.Exit(INTERRUPTED) from None
    for path in out or []:
        world.save(path)
    result = summary(world, seconds)
    if as_json:
        print(json.dumps(result))
    else:
        width, height = world.size
        rate = (
            f", {width * height * steps / seconds / 1e9:.3g} G cells/s"
            if steps and not world.rule.automaton.scrolls
            else ""
        )
        print(
            f"{world.rule.name} {width}x{height}: generation {world.generation:,},"
            f" population {result['population']:,}, digest {result['digest']} ({seconds:.3g} s{rate})",
            file=sys.stderr,
        )


@contextmanager
def _progress(steps: int) -> Iterator[Callable[[int], None]]:
    began, bar = monotonic(), None

    def report(done: int) -> None:
        nonlocal bar
        if bar is None and done < steps and monotonic() - began > QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            columns = (*Progress.get_default_columns(), MofNCompleteColumn())
            bar = stack.enter_context(Progress(*columns, console=Console(stderr=True)))
            bar.add_task("Running", total=steps)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield report
