import re
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from support import picture

from calab import CalabError
from calab.formats import rle
from calab.formats.records import Pattern

GLIDER = ".1. ..1 111"


def written(cells):
    file = BytesIO()
    rle.write(Pattern(cells, "life"), file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text, cells",
    [
        ("x = 1, y = 4\no3$o!", "1 . . 1"),
        ("x=3,y=1,rule=b3/s23\r\n3o!\r\nany words", "111"),
        ("bo$2bo$3o!", GLIDER),
        ("x = 0, y = 0\n3o!", "111"),
        ("x = 3, y = 2\no!", "1.. ..."),
        ("\ufeffMy glider!\n\n#C ends with a bang!\n X = 3 , Y = 3 \rb o $ 2\rbo$\n\n3o", GLIDER),
        ("X = 3, Y = 3\nBO$2BO$3O!", GLIDER),
        ("x = 3, y = 3 bo$2bo$3o!", GLIDER),
        ("x = 3, y = 3, rule = B3/S23 bo$2bo$3o!", GLIDER),
        ("1\n2o!", "1" * 12),
        ("2B!", "22"),
    ],
)
def test_patterns_as_people_write_them(text, cells):
    np.testing.assert_array_equal(rle.read(text.encode()).cells, picture(cells))


def test_states_rule_position_and_comments():
    pattern = rle.read(b"#N Name\n#R -1 -2\nx = 4, y = 1, rule = B3/S23:T5,5\n.ApAyO! after")
    assert pattern.cells.tolist() == [[0, 1, 25, 255]]
    assert (pattern.rule, pattern.position, pattern.comments) == ("B3/S23:T5,5", (-1, -2), ("Name: Name", "after"))


@pytest.mark.parametrize(
    "text, words",
    [
        ("x = 3, y = 3\nbo$\n2b?o!", r"line 3: '\?'"),
        ("x = 3, y = 3\nbo$2b", "cut short"),
        ("x = 3, y\n3o!", "line 1: the header"),
        ("yP!", "past state 255"),
        ("o3!", "no cell after"),
        ("", "no pattern"),
        ("9999999999o9999999999$o!", "past the limit"),
        ("9" * 50 + "o!", "too large"),
    ],
)
def test_bad_patterns(text, words):
    with pytest.raises(CalabError, match=words):
        rle.read(text.encode())


@given(
    arrays(
        np.uint8,
        array_shapes(min_dims=2, max_dims=2, max_side=120),
        elements=st.sampled_from([0, 0, 1, 2, 15, 24, 25, 255]),
    )
)
def test_round_trip_in_short_lines_with_whole_runs(cells):
    data = written(cells)
    np.testing.assert_array_equal(rle.read(data).cells, cells)
    body = data.decode().partition("life\n")[2].splitlines()
    assert all(len(line) <= 70 and re.fullmatch(r"(\d*([bo.$!]|[p-y]?[A-X]))+", line) for line in body)


def test_round_trip_of_a_pattern_written_in_several_pieces():
    cells = np.zeros((4000, 1100), np.uint8)
    cells[[3, 900, 952, 953, 3500], 100:900:7] = 1
    np.testing.assert_array_equal(rle.read(written(cells)).cells, cells)


@given(st.text("0129bo.ABOXpy$! \n#x=,?\0é", max_size=12))
def test_any_text_is_read_or_refused(text):
    try:
        assert rle.read(text.encode()).cells.ndim == 2
    except CalabError as error:
        assert error.cause


@pytest.mark.parametrize(
    "rule, state",
    [
        *((rule, 1) for rule in ("B36/S23", "Life:T9,9", "B2/S34H")),
        *((rule, 15) for rule in ("B36/S23Super", "B2/S34 investigator:T9,9", "B2/S34G20", "2/34g20V", "2/3/20")),
    ],
)
def test_a_capital_o_is_state_15_under_any_rule_of_more_than_two(rule, state):
    assert rle.read(f"x = 3, y = 1, rule = {rule}\n3O!".encode()).cells.tolist() == [[state] * 3]
