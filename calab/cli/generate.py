"""calab generate"""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from calab.cli.options import Settings, parse_pairs


def command(
    rule: Annotated[
        str, typer.Argument(metavar="RULE", help="A library name, a rule file, a .npy table or a rulestring.")
    ],
    settings: Settings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the table: .jc, .npy, or .bin for raw bytes.")
    ] = None,
) -> None:
    """Make a rule's table, and say how it will run."""
    from hashlib import sha256

    from calab.rules.generation import generate, save_table
    from calab.world import World

    with redirect_stdout(sys.stderr):  # whatever the rule prints
        made = generate(rule, **parse_pairs("--set", settings))
    kind = made.prologue.world_type
    print(f"rule      {made.name}")
    print(f"world     type {made.prologue.worldtype}: {kind.summary}, {(made.grid or kind).edges.description}")
    for control in made.controls:
        print(f"setting   {control.name} = {made.settings[control.name]} ({control.describe()})")
    lotteries = made.automaton.lotteries
    digest = sha256(b"".join([made.automaton.table, *(lotteries.parts.values() if lotteries else ())]))
    print(f"table     {len(made.automaton.table):,} entries, SHA-256 {digest.hexdigest()}")
    if lotteries:
        print(f"chance    up to {lotteries.outcomes} outcomes for a neighbourhood")
    print(f"kernel    {World(made, pattern=[1] if made.prologue.patreq and not made.pattern else None).kernel}")
    if out:
        save_table(made, out)
