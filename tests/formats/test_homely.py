"""Patterns as people type them, and as older programs and spreadsheets save them."""

import gzip
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import picture, soup, write

import calab
from calab import CalabError, formats
from calab.formats import parse_pattern

GLIDERS = [
    "010\n001\n111\n",
    "01\n001\n111\n",
    "0,1,0\n0,0,1\n1,1,1\n",
    "0,1,0,\n0,0,1,\n1,1,1,\n",
    ",1,\n,,1\n1,1,1\n,,\n",
    "Glider;;\n;;\n0,0;1,0;0,0\n0;0;1\n1;1;1\n",
    "0,1,0\n\n0,0,1\n\n1,1,1\n",
    "010\n\n001\n\n111\n",
    "FALSE,TRUE,FALSE\nFALSE,FALSE,TRUE\nTRUE,TRUE,TRUE\n",
    "[[False  True False]\n [False False  True]\n [ True  True  True]]\n",
    "0\t1\t0\n\t\t1\n1\t1\t1\n",
    "  0 1  0\n  0 0  1\n  1 1  1\n",
    '"0","1","0"\n"0","0","1"\n"1","1","1"\n',
    "0.0e+00 1.000e+00 0.\n0 0 1\n1 1 1\n",
    "[[0, 1, 0],\n [0, 0, 1],\n [1, 1, 1]]\n",
    "[[0 1 0]\n [0 0 1]\n [1 1 1]]\n",
    "{{0,1,0},{0,0,1},{1,1,1}}\n",
    "```\n0,1,0\n0,0,1\n1,1,1\n```\n",
    ",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,1,1\n",
    "a,b,c\n0,1,0\n0,0,1\n1,1,1\n",
    '"","V1","V2","V3"\n"1",0,1,0\n"2",0,0,1\n"3",1,1,1\n',
    "x,y\n1,0\n2,1\n0,2\n1,2\n2,2\n",
    '"Y";"X";"note"\n0;1;"a; b"\n1;2,0\n2;0\n2;1\n2;2\n;;\n',
    "x y\n1 0\n2 1\n0 2\n1 2\n2 2\n",
    "#C Xlife\n#A\n31 3\n32 4\n30 5\n31 5\n32 5\n",
    "#R\n  0 -1\n  1  0\n -1  1\n  0  1\n  1  1\n",
    "#R 5 5\n1 0\n2 1\n#R 5 7\n0 0\n1 0\n2 0\n",
    "#O someone\n#P\n.*.\n..*\n***\n",
    "#Life 1.02\n#P 0 0\n.*\n..*\n***\n",
    '! "main"\n2k5h@!\n.O\n2.O\n3O\n',
    "x = 3, y = 3\nbx$2by$ozo!\n",
    "x = 3, y = 3\nbo$2bo$3o!\n@RULE R\n@TABLE\n0,x,y,0,0,1\n",
]


@pytest.mark.parametrize("text", GLIDERS)
def test_a_glider(text):
    for data in (
        text.encode(),
        b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        gzip.compress(b"My glider\n\n" + text.encode()),
    ):
        pattern = parse_pattern(data)
        np.testing.assert_array_equal(pattern.cells, picture(".1. ..1 111"))
        assert pattern.rule in ("B3/S23", None)


@pytest.mark.parametrize(
    "text, rows, rule, position",
    [
        ("# Rule: /2/3\n0,2\n1,0\n", ".2 1.", "/2/3", None),
        ('"# Rule: /2/3:T9,8",,\n0,2,0\n1,0,0\n', ".2. 1..", "/2/3:T9,8", None),
        ('"Rule: /2/3";\n0;2\n1;0\n', ".2 1.", "/2/3", None),
        ('Rule,"/2/3:T9,8",\n0,2,0\n1,0,0\n', ".2. 1..", "/2/3:T9,8", None),
        ("Rule:\tHighLife\n0\t1\n1\t0\n", ".1 1.", "HighLife", None),
        ('"# Rule: /2/3:T9,8",\nx,y\n"# a, b",\n1,2\n', "1", "/2/3:T9,8", (1, 2)),
        ("1\n\n1\n1\n", "1 . 1 1", None, None),
        ("01\n\n111\n", ".1. ... 111", None, None),
        ("> #C quoted\n> x = 2, y = 1, rule = B36/S23\n> > 2o!\n", "11", "B36/S23", None),
        ("#\n0,1,2\n1,0,0\n", ".12 1..", None, None),
        ("1,1\n1,1\n", "11 11", None, None),
        ("1,,1\n,,\n1,,\n", "1.1 ... 1..", None, None),
        ("0 0 0 1 0 0 0 0 1\n", "...1....1", None, None),
        ("x,y,state\n-3,4,2\n-2,5,1\n", "2. .1", None, (-3, 4)),
        ("0 -1\n1 0\n", "1. .1", "B3/S23", (0, -1)),
        ("#U 23/36\n#R\n0 0\n", "1", "23/36", (0, 0)),
    ],
)
def test_states_rules_and_places(text, rows, rule, position):
    pattern = parse_pattern(text.encode())
    assert (pattern.cells.tolist(), pattern.rule, pattern.position) == (picture(rows).tolist(), rule, position)


@pytest.mark.parametrize("form", [{}, {"fmt": "%d", "delimiter": ","}, {"fmt": "%d"}, {"fmt": "%4d"}])
def test_what_numpy_writes(form):
    cells, file = soup((40, 30), planes=31), BytesIO()
    np.savetxt(file, cells, **form)
    np.testing.assert_array_equal(parse_pattern(file.getvalue()).cells, cells)


def test_a_long_rule_above_a_pattern_is_no_grid():
    text = "@RULE R\n@TABLE\n" + "0,1,0,0,0,1\n" * 6000 + "x = 3, y = 1, rule = R\n3o!"
    assert parse_pattern(text.encode()).size == (3, 1)


def test_cellabs_hex_is_still_cellabs():
    cells = soup((320, 200), planes=0x11)
    formats.write_pattern(formats.Pattern(cells), path := write("a.jcp", ""), "hex")
    np.testing.assert_array_equal(parse_pattern(path.read_bytes()).cells, cells)
    with pytest.raises(CalabError, match="cut short"):
        formats.read_pattern(write("cut.jcp", "".join(path.read_text().splitlines(True)[:50])))


def test_a_grid_runs_under_life_or_the_rule_that_is_given():
    path = write("blinker.csv", "1,1,1\n")
    world = calab.open(path, "B3/S23")
    world.step()
    assert world.bounds.size == (1, 3)
    assert calab.open(path).rule.name == "B3/S23"


@pytest.mark.parametrize(
    "text, words",
    [
        ("0,1,0\n0,1\n", "line 2: this row has 2 numbers, and the first has 3"),
        ("0,1,0\n0,256,0\n", "line 2: a state is .* not '256'"),
        ("0,1,0\n0,0.5,0\n", "line 2: .*'0.5'"),
        ("0,1,0\n0,-1,0\n", "line 2: .*'-1'"),
        ("#REF!,1,0\n0,1,0\n", "line 1: .*#REF!"),
        ("0,1,0\n0,#DIV/0!,0\n", "line 2: .*#DIV/0!.*grid of numbers"),
        ("0,oops,0\n0,1,0\n", "line 1: .*'oops'"),
        ("010\n0l0\n", "line 2: 'l' is not a digit"),
        ("0,1,2\n0,1,0\n1,1,1\n", "line 1: this row could be cells, or number the columns"),
        ("1 0\n2 1\n0 2\n", "line 1: two columns could be"),
        ("x,y\n1,0\n2\n", "line 3: y is a whole number"),
        ("x,y\n", "no cells"),
        ("#B glider\n#P\n**\n#E\n#I :glider 0 0\n", "line 1: Xlife's #B"),
        ("x = 2, y = 1\nAz!", "'z' is not part"),
    ],
)
def test_bad_files(text, words):
    with pytest.raises(CalabError, match=words):
        parse_pattern(text.encode())


@given(
    st.sampled_from(GLIDERS),
    st.lists(st.tuples(st.integers(0, 50), st.text('019-.,;"[]#xe \t\n٣é\x0c', max_size=3)), min_size=1, max_size=4),
)
def test_a_damaged_file_is_read_or_refused(text, changes):
    for place, junk in changes:
        text = text[:place] + junk + text[place + 1 :]
    try:
        assert min(parse_pattern(text.encode()).size) >= 0
    except CalabError as error:
        assert error.cause
