"""The record of each language, and a Rule as plain data."""

import json
import pickle
from pathlib import Path

import pytest
from support import write

import calab
from calab.rules import library
from calab.rules.languages import GOLLY, JAVASCRIPT, PYTHON, evaluator_of, is_sandboxed, language_of_text
from calab.rules.metrics import metrics_of


@pytest.mark.parametrize(
    "text, language",
    [
        ("B36/S23\n", GOLLY),
        ("# by someone\n@RULE Mine\ndef f(x): in its description\n", GOLLY),
        ("function mine(oldstate) { return 0; }", JAVASCRIPT),
        ('def mine(oldstate):\n    """A function (of one argument)."""\n', PYTHON),
        ("", PYTHON),
    ],
)
def test_the_language_of_a_text(text, language):
    assert language_of_text(text) is language


@pytest.mark.parametrize(
    "name, text, description",
    [
        ("a.py", 'raise SystemExit\ndef f():\n    """Says so."""', "Says so."),
        ("a.JS", "/* Two\n   lines. */ throw 1", "Two\nlines."),
        ("a.rule", "@RULE a\n\nOf wires.\n\n@TABLE", "Of wires."),
        ("a.jc", '"""Only looks like a docstring."""', ""),
    ],
)
def test_a_description_runs_nothing(name, text, description):
    assert library.description(library.RULES, write(name, text)) == description


def test_only_known_harmless_files_are_sandboxed():
    names = ["a.py", "a.PY", "a.pyw", "a", "a.js", "a.RULE", "a.jc"]
    assert [name for name in names if is_sandboxed(Path(name))] == ["a.js", "a.RULE", "a.jc"]


def test_no_attribute_of_a_rule_runs_its_code():
    source = """
import calab
open("ran", "w").close()

@calab.per_grid
def mine(cells): pass

@calab.metric
def one(cells): return 1
"""
    rule = pickle.loads(pickle.dumps(calab.generate(write("mine.py", source))))
    Path("ran").unlink()
    for name in dir(rule):
        getattr(rule, name)
    assert not Path("ran").exists()
    assert evaluator_of(rule).name == "mine"
    assert list(metrics_of(rule)) == ["one"]
    assert Path("ran").exists()


@pytest.mark.parametrize("sent", [False, True])
def test_nothing_in_a_rule_can_be_changed(sent):
    rule = calab.generate("brain", threshold=3)
    if sent:
        rule = pickle.loads(pickle.dumps(rule))
    with pytest.raises(TypeError, match=r"calab\.generate"):
        rule.settings["threshold"] = 2
    with pytest.raises(TypeError):
        rule.settings.update(threshold=2)
    for array in (rule.table, rule.palette, rule.byte_of, rule.state_of, calab.generate("wind").pattern.cells):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    assert json.loads(json.dumps(rule.settings))["threshold"] == 3


def test_a_world_has_colours_of_its_own():
    rule = calab.generate("brain")
    world = calab.World(rule)
    world.palette[1] = 1, 2, 3
    assert rule.palette[1].tolist() != [1, 2, 3]
