"""Every example in the manual runs. A block whose first line is a comment with a file's name is that file."""

import re
import shlex
from itertools import pairwise
from pathlib import Path

import pytest
from support import ROOT, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TESTED_ELSEWHERE = {"hollow.md"}
OUTPUT_FLAGS = ("--out", "--census", "--plot", "--heatmap", "--sheet")
RESULTS = {
    "app.md": ["scene000001.png\nA glider gun"],
    "batch.md": ["101bf5fa947f2458", "e44c95fd16e6f501", '"generation": 386', "15 runs", "Best: threshold=1."],
    "chance.md": ["188dca02112b46f6", "3 runs"],
    "evaluators.md": ["4e8bc18aa8b4fc8b", "ink 320x200: generation 200"],
    "first-rule.md": ["c7addf8e736db430", "21dede667a783019", "4 runs", "3373 99"],
    "golly.md": ["generation 5,206, population 633", "ff8c7bd85b5630d7", "population 6,334"],
    "studies.md": ["744 runs", "within 0.005: True", "ordered at generation", "energy -1.75 ±", "(101, 10) 20 120"],
    "webca.md": ["af1d0b682501733a", "SHA-256 420e8167876ae80a", "2ec953795a26575c"],
}
"""What each page's examples must say."""


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```" in page.read_text("utf-8") and page.name not in TESTED_ELSEWHERE],
    ids=lambda page: page.name,
)
def test_the_examples(page, quick_cli, capsys):
    said = ""
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.S):
        if named := re.match(r"(?:#|//) (\w+\.\w+)\n", text):
            write(named[1], text)
        elif language == "python":
            exec(text, {"__name__": "example"})
            said += capsys.readouterr().out
        else:
            for line in text.splitlines():
                words = shlex.split(line, comments=True)
                done = quick_cli(*words[1:])
                said += done.stdout + done.stderr
                files = [name for flag, name in pairwise(words) if flag in OUTPUT_FLAGS]
                assert all(Path(name).stat().st_size for name in files)
    assert "warning" not in said
    assert [wanted for wanted in RESULTS.get(page.name, []) if wanted not in said] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
