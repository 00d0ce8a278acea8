"""The code in the README and the manual runs, and their links lead somewhere."""

import inspect
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import bayeslab as bl

TOP = Path(__file__).parents[1]
PAGES = [TOP / "README.md", TOP / "data" / "README.md", *sorted(TOP.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```$", page.read_text(encoding="utf-8"), re.M | re.S)


def name(page):
    return page.relative_to(TOP).as_posix()


@pytest.mark.filterwarnings("error::bayeslab.BayeslabWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=name)
def test_the_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in blocks(page):
        exec(compile(block, name(page), "exec"), names)
    plt.close("all")


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for link in re.findall(r"\]\((?!http)([^)]+)\)", text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_every_public_name_has_an_example():
    things = [getattr(bl, each) for each in bl.__all__ if each != "explore"]
    things += [getattr(bl.explore, each) for each in bl.explore.__all__]
    assert [thing for thing in things if ">>>" not in inspect.getdoc(thing)] == []
