"""Every example in the manual runs. A block whose first line is a comment with a file's name is that file."""

import re
import shlex

import pytest
from support import ROOT, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TESTED_ELSEWHERE = {"hollow.md"}


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if "```" in page.read_text("utf-8") and page.name not in TESTED_ELSEWHERE],
    ids=lambda page: page.name,
)
def test_the_examples(page, cli):
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page.read_text("utf-8"), re.S):
        if named := re.match(r"(?:#|//) (\w+\.\w+)\n", text):
            write(named[1], text)
        elif language == "python":
            exec(text, {"__name__": "example"})
        else:
            for line in text.splitlines():
                assert "warning" not in cli(*shlex.split(line)[1:]).stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
