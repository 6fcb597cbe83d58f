"""Outputs are checked before a run, and no row is lost that calab cannot show to be its own."""

import csv
import os
import shutil
from pathlib import Path

import pytest
from support import ROOT, write

import calab
from calab import CalabError, World

SMALL = dict(size=(16, 16), steps=5, workers=1)


def rows(path="s.csv"):
    return list(csv.DictReader(Path(path).read_text().splitlines(keepends=True)))


@pytest.mark.parametrize(
    "outputs, words",
    [
        (dict(out=["keep.calab", "a.cells"]), "only states 0 and 1"),
        (dict(out="a.npy", record="./a.npy"), "two outputs"),
        (dict(out="f000003.png", record="f{}.png"), "two outputs"),
        (dict(record=["f{}.png", "f%06d.png"]), "two outputs"),
        (dict(out="a.png", census="c.txt"), "must end in .csv"),
        (dict(record=["a.gif", "nowhere/a.gif"]), "no folder"),
        (dict(record="a.gif", checkpoint="k.calab"), "cannot be resumed"),
        (dict(out="x" * 300 + ".png"), "too long"),
        pytest.param(
            dict(out="what?.png"), "what", marks=pytest.mark.skipif(os.name != "nt", reason="a good name here")
        ),
    ],
)
def test_refused_before_a_step_is_taken(outputs, words):
    world = World("brain")
    with pytest.raises(CalabError, match=words):
        calab.run(world, 10**9, **outputs)
    assert world.generation == 0 and os.listdir() == []


def test_an_output_that_fails_at_the_end_spares_the_others():
    with pytest.raises(CalabError, match="only states 0 and 1"):
        calab.run(World("forest", pattern=[3]), 1, out=["a.cells", "keep.calab"])
    assert calab.load("keep.calab").generation == 1


def test_a_per_cent_sign_in_a_name(quick_cli):
    quick_cli("run", "life", "--steps", 2, "--out", "50%dense.png", "--out", "f%d.png")
    assert sorted(os.listdir()) == ["50%dense.png", "f000000.png", "f000001.png", "f000002.png"]


def test_a_checkpoint_that_is_also_the_output(quick_cli):
    command = ["run", "life", "--size", "9x9", "--checkpoint", "k.calab", "--out", "k.calab", "--metric", "activity"]
    first, again, longer = (quick_cli(*command, "--json", "--steps", steps) for steps in (5, 5, 8))
    assert first.stdout.partition("seconds")[0] == again.stdout.partition("seconds")[0]
    assert "from generation 5" in longer.stderr and calab.load("k.calab").generation == 8


@pytest.mark.parametrize(
    "earlier, words",
    [
        (lambda: calab.run(World("B36/S23"), 20, census="c.csv"), "line 3: .*of another run"),
        (lambda: calab.run(World("B3/S23", seed=1), 20, census="c.csv"), "line 2: .*of another run"),
        (lambda: calab.run(World("B36/S23"), 3, census="c.csv", every=5), "of another run"),
        (lambda: calab.run(World("B3/S23"), 21, census="c.csv"), "goes on to generation 21"),
        (lambda: calab.run(World("B3/S23"), 20, census="c.csv", metrics="entropy"), "other columns"),
        (lambda: write("c.csv", "generation,my notes\n0,fine\n"), "other columns"),
        (lambda: write("c.csv", "\nname,age\nx,1"), "not a census"),
    ],
)
def test_anothers_census_is_left_as_it_was(earlier, words):
    earlier()
    write("a.gif", "earlier")
    before, world = Path("c.csv").read_bytes(), World("B3/S23")
    with pytest.raises(CalabError, match=words):
        calab.run(world, 20, census="c.csv", record="a.gif")
    assert Path("c.csv").read_bytes() == before and Path("a.gif").read_text() == "earlier" and world.generation == 0


@pytest.mark.parametrize(
    "steps, cut, line_end", [(50, 0, "\n"), (23, 0, "\n"), (30, 9, "\n"), (30, 1, "\n"), (23, 0, "\r\n")]
)
def test_the_same_run_again_and_further(steps, cut, line_end):
    calab.run(World("life"), 50, census="whole.csv", every=10)
    calab.run(World("life"), steps, census="c.csv", every=10)
    write("c.csv", Path("c.csv").read_text()[: -cut or None].replace("\n", line_end))
    calab.run(World("life"), 50, census="c.csv", every=10)
    assert Path("c.csv").read_text() == Path("whole.csv").read_text()


def test_a_step_from_an_early_save_does_not_cut_a_longer_census():
    calab.run(world := World("life"), 5, census="c.csv", out="early.calab")
    calab.run(world, 20, census="c.csv")
    with pytest.raises(CalabError, match="goes on to generation 25"):
        calab.run(calab.load("early.calab"), 1, census="c.csv")
    assert len(rows("c.csv")) == 26


def test_a_file_that_is_being_added_to_is_locked():
    refusals = []

    def second_go(*progress):
        for again in (
            lambda: calab.sweep("life", out="s.csv", **SMALL),
            lambda: calab.run(World("life"), census="s.csv"),
        ):
            with pytest.raises(CalabError, match="another calab is writing") as refusal:
                again()
            refusals.append(refusal)

    calab.sweep("life", out="s.csv", progress=second_go, **SMALL)
    assert len(refusals) == 4 and len(rows()) == 1 and os.listdir() == ["s.csv"]


@pytest.mark.parametrize("text", ["\nname,age\nx,1\n", "my,own", "\x00\x01\x02", "generation,population\n0,1\n"])
def test_a_sweep_leaves_any_other_file_alone(text):
    with pytest.raises(CalabError, match="Name a new file"):
        calab.sweep("life", out=write("s.csv", text), **SMALL)
    assert Path("s.csv").read_text() == text


def settable(*seen, on=False, rate=0.5):
    return on and sum(seen) > 4 * rate


@pytest.mark.filterwarnings("ignore:settable is the same rule")
def test_a_sweep_goes_on_after_a_spreadsheet_and_keeps_its_notes():
    options = dict(vary={"on": [False, True], "rate": [1 / 3, 1.0]}, metrics=["entropy"], **SMALL)
    calab.sweep(settable, out="whole.csv", seeds=2, **options)
    calab.sweep(settable, out="s.csv", **options)
    header, *table = csv.reader(Path("s.csv").read_text().splitlines())
    spelt = {"True": "TRUE", "False": "FALSE", "1.0": "1", str(1 / 3): "0,333333333333333"}
    notes = ["née  here", "two\nlines; =1+1", "", "1,5"]
    with Path("s.csv").open("w", encoding="cp1252", newline="") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerows([[""] * 5, ["Notes", *header]])
        for note, row in zip(notes[::-1], table[::-1], strict=True):
            writer.writerows([[note, *(spelt.get(text, text.replace(".", ",")) for text in row), "x"], [""] * 5])
    assert calab.sweep(settable, out="s.csv", seeds=2, **options).ran == 4
    after = list(csv.DictReader(Path("s.csv").read_text("cp1252").splitlines(keepends=True)))
    assert [row.pop("Notes") for row in after][::2] == notes
    assert [row.popitem()[1] for row in after] == ["x", ""] * 4
    assert after == rows("whole.csv")


def test_a_row_of_the_users_own_is_named_and_kept():
    calab.sweep("life", out="s.csv", **SMALL)
    for remark in ("mean,,,,,3.5\n", "mean,,,,,3.5", "checked"):
        whole = Path("s.csv").read_text()
        with pytest.raises(CalabError, match="line 3: this row is not a run"):
            calab.sweep("life", out=write("r.csv", whole + remark), seeds=2, **SMALL)
        assert Path("r.csv").read_text() == whole + remark


def test_seeds_and_values_can_be_added_apart():
    calab.sweep("brain", {"threshold": [1, 2, 3]}, out="whole.csv", seeds=4, **SMALL)
    for values, seeds in [([1, 2], [0, 1]), ([2, 1], [2, 3]), ([3], range(4))]:
        assert calab.sweep("brain", {"threshold": values}, out="s.csv", seeds=seeds, **SMALL).ran == 4
    assert rows() == rows("whole.csv")


def test_a_sweep_of_the_first_release_is_checked_by_running_it():
    shutil.copy(ROOT / "tests/saved/v1-outputs/sweep.csv", "s.csv")
    with pytest.raises(CalabError, match="another experiment: this row's run now ends in another world"):
        calab.sweep("brain", {"threshold": [1, 2]}, size=(24, 18), steps=9, metrics=["entropy"], out="s.csv")
