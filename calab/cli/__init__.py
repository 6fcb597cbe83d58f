"""The `calab` command. Each command imports what it needs only when it runs, so that `--help` is quick."""

import gc
import io
import logging
import sys
import warnings
from typing import Any

import typer

from calab import memory
from calab.cli import compare, generate, gui, listing, objects, run, show, sweep
from calab.errors import CalabError, RunFailed

BAD_INPUT, RUN_FAILED = 2, 1

app = typer.Typer(
    help="A cellular automaton lab: write a rule as a plain function, and run it as vector code."
    " With no command, it opens the desktop app.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback(invoke_without_command=True)(gui.by_default)
app.command("gui")(gui.command)
app.command("list")(listing.command)
app.command("generate")(generate.command)
app.command("run")(run.command)
app.command("show")(show.command)
app.command("sweep")(sweep.command)
app.command("compare")(compare.command)
app.command("identify")(objects.identify)
app.command("search")(objects.search)
app.command("soup")(objects.soup)


def main() -> None:
    memory.collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks a letter must not end the run
    warnings.showwarning = _show_warning
    notices = logging.getLogger("calab")
    notices.setLevel(logging.INFO)
    notices.addHandler(logging.StreamHandler())
    try:
        app(prog_name="calab")
    except CalabError as error:
        print(f"calab: {error}", file=sys.stderr)
        sys.exit(RUN_FAILED if isinstance(error, RunFailed) else BAD_INPUT)
    except MemoryError:
        print("calab: out of memory. Try a smaller --size.", file=sys.stderr)
        sys.exit(RUN_FAILED)
    finally:
        gc.freeze()  # the collections at exit would take longer than many a run


def _show_warning(message: Warning | str, *details: Any, **more: Any) -> None:
    print(f"calab: warning: {message}", file=sys.stderr)
