from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SHARED, needs_shared, soup, stock_rule, write

import calab
from calab import CalabError, formats
from calab.formats import cellab, jc, jcp
from calab.formats.records import Pattern
from calab.rules.generation import save_table

FILES = SHARED / "vectors/files"


def jcp_bytes(cells, form):
    file = BytesIO()
    jcp.write(Pattern(cells), file, form=form)
    return file.getvalue()


@needs_shared
@pytest.mark.parametrize("name", ["aurora", "axons", "brain", "heat", "rug", "shortpi"])
def test_the_kits_compiled_rules(name):
    made = calab.generate(FILES / f"{name}.jc")
    assert made.automaton == stock_rule(name).automaton
    save_table(made, Path("again.jc"))
    assert jc.read(Path("again.jc").read_bytes()) == jc.read((FILES / f"{name}.jc").read_bytes())


@needs_shared
def test_the_three_forms_of_the_sample_pattern():
    text, pairs, binary = (
        formats.read_pattern(FILES / f"sample_{form}.jcp").cells for form in ("ascii", "ascii_rle", "binary")
    )
    assert (text == pairs).all() and (text == binary).all() and len(np.unique(text)) == 256
    assert jcp_bytes(text, "pairs") == (FILES / "sample_ascii_rle.jcp").read_bytes()


def test_a_binary_pattern_spelt_out_byte_by_byte():
    """States are stored turned one bit to the right, and each row of 320 has a padding value at both ends."""
    first_row = bytes([3, 0, 4, 2, 0x80, 0x01, 0x83, 2, 1, 0x40])  # padding; a literal of three; a run of two
    data = b":\0\1\2" + first_row + bytes([7, *(64400 - 7).to_bytes(2), 0, 6])
    cells = formats.read_pattern(write("p.jcp", data)).cells
    assert cells[0, :6].tolist() == [1, 2, 7, 128, 128, 0] and np.count_nonzero(cells) == 5
    assert jcp_bytes(cells, "binary").startswith(b":\0\1\2\4\5\0\x80\x01\x83\x40\x40")


def test_a_text_pattern_holds_plain_states():
    cells = formats.read_pattern(write("p.jcp", "*1,0 2,1 320,0 1,fe 64076,0\n")).cells
    assert np.argwhere(cells).tolist() == [[0, 0], [0, 1], [1, 0]] and cells[1, 0] == 254


@pytest.mark.parametrize("worldtype, index", [(1, 1 << 8 | 5), (10, 0x80 << 8 | 5)])
def test_a_compiled_rule_spelt_out_byte_by_byte(worldtype, index):
    """Page 0x80 has one entry. Results are stored turned, and below type 10 so is the page's number."""
    empty, copies = bytes([2, 255, 0]), bytes([5, 0]) * 127
    page = bytes([2, 4, 0, 3, 0x81, 2, 249, 0])
    requests = bytes([0x42, 6, 2, 0x47, 1, 3, 40, 0x44, 5]) + b"heat\0" + bytes([6, worldtype, 0, 0])
    made = calab.generate(write("r.jc", empty + copies + page + copies + requests))
    assert np.flatnonzero(made.table).tolist() == [index] and made.table[index] == 3
    prologue = made.prologue
    assert (prologue.randb, prologue.randn, prologue.rseedb, prologue.rseedn, prologue.rseedp) == (6, 2, 1, 3, 40)
    assert (prologue.worldtype, prologue.palreq) == (worldtype, "heat")


@pytest.mark.parametrize("name", ["sublime", "aurora", "rug", "wator"])
def test_a_compiled_rule_runs_as_its_source_does(name):
    save_table(stock_rule(name), Path("r.jc"))
    worlds = [calab.World(source, (40, 30)) for source in (stock_rule(name), "r.jc")]
    for world in worlds:
        world.step(5)
    assert worlds[0].digest == worlds[1].digest


def test_aurora_ends_as_the_kits_compiler_ends_it():
    save_table(calab.generate("aurora"), Path("r.jc"))
    assert Path("r.jc").read_bytes().endswith(b"\x47\0\4\xff\x44\7aurora\0\6\x09\0\0")


@pytest.mark.parametrize("name", ["vonpar4", "grayscott", "snowflake"])
def test_what_a_compiled_rule_cannot_hold(name):
    with pytest.raises(CalabError, match="cannot hold"):
        save_table(stock_rule(name), Path("r.jc"))


@pytest.mark.parametrize("form", ["binary", "pairs", "hex"])
def test_patterns_round_trip_and_cut_ones_are_refused(form):
    cells = soup((320, 200), 255) * (np.arange(200) % 9 < 3)[:, None].astype(np.uint8)
    data = jcp_bytes(cells, form)
    assert (formats.read_pattern(write("p.any", data)).cells == cells).all()
    with pytest.raises(CalabError, match=r"p\.jcp"):
        formats.read_pattern(write("p.jcp", data[: len(data) // 2]))


def test_a_pattern_too_big_for_the_format_is_not_clipped():
    with pytest.raises(CalabError, match="at most 320x200"):
        calab.World("life", (321, 10)).save("p.jcp")


@given(st.lists(st.tuples(st.sampled_from([1, 2, 3, 256, 257, 258]), st.booleans()), min_size=1, max_size=6))
def test_opcodes_round_trip(pieces):
    values = b"".join(bytes(i % 251 if varied else 7 for i in range(count)) for count, varied in pieces)
    assert cellab.Reader(cellab.compress(values)).expand(len(values)) == values


@pytest.mark.filterwarnings("ignore")
@given(st.integers(0, 700), st.binary(max_size=3))
def test_a_damaged_rule_is_read_or_refused(place, junk):
    path = Path("r.jc")
    if not Path("brain.jc").exists():
        save_table(calab.generate("brain"), Path("brain.jc"))
    data = Path("brain.jc").read_bytes()
    try:
        assert len(calab.generate(write(path, data[:place] + junk + data[place + 1 :])).table) == 65536
    except CalabError as error:
        assert error.file == path


def test_the_command_line_writes_each_form(quick_cli):
    quick_cli("run", "heat", "--out", "a.jcp", "--out", "a.npy", "--form", "pairs")
    quick_cli("run", "heat", "--out", "a.jcc", "--form", "6")
    assert Path("a.jcp").read_text()[0] == "*" and (formats.read_pattern(Path("a.jcp")).cells == np.load("a.npy")).all()
    assert Path("a.jcc").read_bytes() == b"6\r\n" + calab.World("heat").palette.tobytes()
