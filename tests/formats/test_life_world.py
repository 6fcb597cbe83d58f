import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import picture

from calab import CalabError
from calab.formats import parse_pattern

GLIDERS = [
    "!Name: Glider\n!\n.O\n..O\nOOO\n",
    "#Life 1.05\n#D A glider\n#N\n#P -1 -1\n.*\n..*\n***\n",
    "#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n",
    "#MCell 4.20\n#GAME Life\n#RULE 23/3\n#L .A$..\n#L A$3A\n",
    "[M2] (golly 3.3)\n#R B3/S23\n$$..*$...*$.***$\n4 0 1 0 0\n",
    "[M2]\n1 0 1 0 0\n1 0 0 1 0\n1 1 1 0 0\n1 1 0 0 0\n2 1 2 3 4\n",
    "x = 3, y = 3\nbo$2bo$3o!\n",
    "!Name: g\n.X.\n..X\nXXX\n",
    "! g\n5k10h@\n.O\n2.O\n3O\n",
    " *\n  *\n***\n",
    "x\xa0=\xa03,\xa0y\xa0=\xa03\nbo$2bo$3o!\n",
    "@RULE R\n@TABLE\nx = 3, y = 3\nbo$2bo$3o!\n",
    "    . o .\n    . . o\n    o o o\n",
    "#Life 1.05\n#P 0 0\n *\n  *\n#P 0 2\n***\n",
    "#P 1 0\n*\n.*\n#P 0 2\n***\n",
]


@pytest.mark.parametrize("text", GLIDERS)
def test_a_glider_in_every_format_as_people_save_it(text):
    for data in (
        text.encode(),
        b"\xef\xbb\xbf" + text.replace("\n", " \r\n").encode(),
        gzip.compress(b"My glider\n\n" + text.encode()),
    ):
        pattern = parse_pattern(data)
        np.testing.assert_array_equal(pattern.cells, picture(".1. ..1 111"))
        assert pattern.rule in ("B3/S23", "23/3", None)


def test_life_105_blocks():
    pattern = parse_pattern(b"#Life 1.05\n#R 23/36\n#P -1 -1\n.*\n#P 3 0\n**")
    assert (pattern.rule, pattern.position) == ("23/36", (0, -1)) and (pattern.cells == picture("1.... ...11")).all()


def test_older_life_files_keep_their_blocks_apart_and_their_rule():
    pattern = parse_pattern(b"#Life 1.02\n#R 23/36\n#P 0 0\n**\n**\n#P 10 0\n***")
    assert pattern.rule == "23/36" and (pattern.cells == picture("11........111 11...........")).all()


def test_dblife_counts():
    assert np.argwhere(parse_pattern(b"! g\n12.O\n13.O\n11.OOO").cells).tolist()[:3] == [[0, 12], [1, 13], [2, 11]]


def test_a_first_row_is_never_taken_for_a_title():
    assert parse_pattern(b"ooo\no..").cells.tolist() == [[1, 1, 1], [1, 0, 0]]


def test_mcell_rules_boards_and_states():
    pattern = parse_pattern(
        b"#MCell 4.00\n#GAME Generations\n#RULE 345/\n#RULE 2/4\n#BOARD 20x10\n#WRAP 1\n#L 2A\n#L B$C"
    )
    assert pattern.rule == "345/2/4:T20,10" and pattern.cells.tolist() == [[1, 1, 2], [3, 0, 0]]
    assert parse_pattern(b"#MCell 4.00\n#L .AaAjO").cells.tolist() == [[0, 1, 25, 255]]


def test_a_blank_line_in_a_picture_is_an_empty_row():
    assert parse_pattern(b"!x\nO\n\nO\n\n").cells.tolist() == [[1], [0], [1]]


@pytest.mark.parametrize(
    "data, words",
    [
        (b"!x\n.O\n.X\n", r"line 3: 'X' .*read as a picture in plain text"),
        (b"!x\n.A.\n..A\nAAA", "line 2: 'A' is not a cell"),
        (b"#.#\n...\n", "line 1: '#' is not a cell"),
        (b"!only a comment\n", "no cells"),
        (b" .O\n..O\nOOO\nO", "line 2: .*spaces"),
        (b"*\t*\n***", "line 1: a tab"),
        (b".A.\n..A\nAAA", r"where the rows end. \(It was read as RLE"),
        (b"bo$2bo$\nx = 3, y = 1\n3o!", "line 1: there are more cells"),
        (b"bo$2bo!\n$3o$o!", "line 2: there are more cells"),
        (b"#Life 1.05\n#I glider 3 4\n*", "line 2: Xlife's #I"),
        (b"x = 1, y = 1, rules = B36/S23\no!", "line 1: the header should end"),
        (b"#MCell 4\n#L 3A$\n2A.A\n", "line 3: a line of cells"),
        (b"#MCell 4\n#DIV #SYSTEM,act=1\n#L 3A\n", "line 2: its #DIV"),
        (b"#Life 1.06\n0 0\n1\n", "line 3"),
        (b"[M2]\n*$\n4 1 2 0 0\n", "line 3"),
        (
            b"[M2]\n*$\n" + b"".join(b"%d %d 0 0 %d\n" % (level, level - 3, level - 3) for level in range(4, 258)),
            "line 256: .*past the limit",
        ),
        (b"[M2]\n*$\n4 1 0 0 0\n.*$\n", "line 4: the file is cut short"),
        (b"[M2]\n*$\n5 1 0 0 0\n", "line 3: a child"),
        (b"[M2]\n1 0 0 256 0\n", "line 2: a child"),
        (b"[M2]\n\n.........*$\n", "line 3: a leaf"),
        (b"#MCell\n#L 2A?\n", "line 2"),
        (gzip.compress(b"3o!", mtime=0)[:-9], "gzip"),
    ],
)
def test_bad_files(data, words):
    with pytest.raises(CalabError, match=words):
        parse_pattern(data)


@given(
    st.sampled_from(GLIDERS),
    st.lists(st.tuples(st.integers(0, 60), st.text("019-.*$#PL \nOé", max_size=2)), min_size=1, max_size=3),
)
def test_a_damaged_file_is_read_or_refused(text, changes):
    for place, junk in changes:
        text = text[:place] + junk + text[place + 1 :]
    try:
        assert parse_pattern(text.encode()).cells.ndim == 2
    except CalabError as error:
        assert error.cause
