"""How cells become slides and notes. No kernel runs: the outputs are given."""

from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_output, new_raw_cell
from slides.decks import code, png, text

from bayeslab.course.slides.outline import outline
from bayeslab.messages import BayeslabWarning

FIGURE = new_output("display_data", {"image/png": png("red")})
PRINTED = new_output("stream", text="printed\n")
TITLE = text("# Seeds\nA question?", "slide")


def slides(*cells):
    return outline(list(cells), Path("my_talk.ipynb"))


def ran(cell, *outputs):
    cell.outputs = list(outputs)
    return cell


def kinds(slide):
    return [block.kind for block in slide.blocks]


def shown(*outputs):
    return slides(TITLE, ran(code("x", "slide", ["hide-input"]), *outputs))[1].blocks


def test_each_slide_type_goes_to_its_place():
    title, first, second = slides(
        TITLE,
        text("## One\nkey\n<!-- notes -->\nprose", "slide"),
        text("joined", "-"),
        text("aside", "notes"),
        text("secret", "skip"),
        new_raw_cell("raw"),
        text("answer", "fragment"),
        text("more", "subslide"),
    )
    assert (title.heading, title.is_title, kinds(title)) == ("Seeds", True, ["text"])
    assert [(each.html, each.step) for each in first.blocks] == [
        ("<p>key</p>", 0),
        ("<p>joined</p>", 0),
        ("<p>answer</p>", 1),
    ]
    assert first.notes == ["<p>prose</p>", "<p>aside</p>"]
    assert (second.heading, second.blocks[0].step) == ("One", 0)


def test_a_slide_takes_its_title_or_the_latest_heading():
    deck = slides(
        TITLE,
        text("## From the notes\nprose", "notes"),
        code("x", "slide"),
        code("y", "slide", title="Given"),
    )
    assert [slide.heading for slide in deck] == ["Seeds", "From the notes", "Given"]


def test_without_metadata_a_notebook_is_split_at_headings_and_rules():
    deck = slides(
        code("import numpy as np\n%matplotlib inline"),
        text("## A\none\n\n#### Minor\ntwo\n\n---\n\nthree\n### B"),
        code("# not a heading\nx = 1"),
    )
    assert [slide.heading for slide in deck] == ["my talk", "A", "Minor", "B"]
    assert [kinds(slide) for slide in deck] == [[], ["text"] * 3, ["text"], ["code"]]


@pytest.mark.parametrize(
    ("lines", "tags", "output", "expected", "in_notes"),
    [
        (9, [], PRINTED, ["code", "output"], False),
        (3, [], FIGURE, ["code", "picture"], False),
        (4, [], FIGURE, ["picture"], True),
        (4, ["show-input"], FIGURE, ["code", "picture"], False),
        (1, ["hide-input"], PRINTED, ["output"], False),
        (1, ["remove-output"], PRINTED, ["code"], False),
        (1, ["remove-cell"], PRINTED, [], False),
    ],
)
def test_where_code_goes(lines, tags, output, expected, in_notes):
    cell = ran(code("x\n" * lines, tags=tags), output)
    slide = slides(TITLE, text("## One", "slide"), cell)[1]
    assert (kinds(slide), bool(slide.notes)) == (expected, in_notes)


def test_a_warning_is_shown_without_the_path_of_its_file():
    said = "/home/me/a.py:3: RuntimeWarning: divide by zero\n  np.log(0)\n"
    (block,) = shown(new_output("stream", name="stderr", text=said))
    assert (block.kind, block.html) == ("warning", "divide by zero")


@pytest.mark.parametrize(
    "returned", ["<Axes: xlabel='x'>", "[<matplotlib.lines.Line2D at 0x1>]", "array([[<Axes: >]])"]
)
def test_what_a_plotting_call_returns_is_left_out(returned):
    blocks = shown(new_output("execute_result", {"text/plain": returned}), FIGURE)
    assert [block.kind for block in blocks] == ["picture"]


def test_an_index_name_joins_the_header_unless_its_place_is_taken():
    def header(table):
        (block,) = shown(new_output("display_data", {"text/html": table.to_html()}))
        rows = BeautifulSoup(block.html, "html.parser").select("thead tr")
        return [[cell.text for cell in row.find_all("th")] for row in rows]

    table = pd.DataFrame({"y": [1]}).rename_axis("f")
    assert header(table) == [["f", "y"]]
    assert header(table.rename_axis(columns="g")) == [["g", "y"], ["f", ""]]


def test_a_huge_table_shows_its_ends_and_says_so():
    table = "<table><tbody>" + "".join(f"<tr><td>r{n}</td></tr>" for n in range(500))
    with pytest.warns(BayeslabWarning, match="ends of an output of 500 rows"):
        (block,) = shown(new_output("display_data", {"text/html": table + "</tbody></table>"}))
    assert block.html.count("<tr>") == 11
    assert all(each in block.html for each in (">r4<", "490 rows left out", ">r495<", ">r499<"))
