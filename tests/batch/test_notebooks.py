"""The example notebooks run in a real kernel, and find what they say they do."""

import os
import re

import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT

import calab


def outputs_of(name, monkeypatch):
    """All that its cells print, and what they show as HTML and as pictures."""
    monkeypatch.setenv("PYTHONPATH", os.path.dirname(calab.__path__[0]))
    monkeypatch.setenv("IPYTHONDIR", os.path.abspath("ipython"))
    notebook = nbformat.read(ROOT / "examples" / name, as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    shown = [output.data for output in outputs if "data" in output]
    html = "".join(data.get("text/html", "") for data in shown)
    assert "CalabWarning" not in printed and "image/gif" in html
    assert sum("image/png" in data for data in shown) == 2
    return printed, html


def test_binder_cumulants_cross_at_onsagers_temperature(monkeypatch):
    printed, html = outputs_of("ising.ipynb", monkeypatch)
    assert float(re.search(r"critical temperature: (\S+)", printed)[1]) == pytest.approx(2.2692, abs=0.006)
    assert '<progress value="192" max="192">' in html and "<th>mean_m4</th>" in html


def test_random_rules_turn_busy_at_a_middling_lambda(monkeypatch):
    printed, _ = outputs_of("langton.ipynb", monkeypatch)
    assert 0.2 <= float(re.search(r"busy from λ = (\S+)", printed)[1]) <= 0.5
