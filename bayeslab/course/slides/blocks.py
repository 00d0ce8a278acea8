"""The pieces that a slide is laid out from, and how a cell's outputs become them."""

import html
import json
import re
from dataclasses import dataclass

from bs4 import Tag
from nbformat import NotebookNode

from bayeslab.course.slides import markup, maths
from bayeslab.course.slides.pictures import FRAMES, data_url
from bayeslab.messages import warn

WIDGET = "application/vnd.jupyter.widget-view+json"
PICTURES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif")
LONGEST, ENDS = 60, 5  # an output with more lines or rows than LONGEST shows only its ENDS
WIDEST = 1000  # characters in a line

COLOUR_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")  # for a terminal
OVERWRITTEN = re.compile(r"^.*\r(?=.)", re.M)  # the earlier states of a progress bar
# Python prints a warning between its file's path and the line that raised it. Ours have neither.
WARNING = re.compile(r"^(.*?:\d+: )?\w*Warning: (?P<message>.*)(?(1)(?:\n  .*)?)", re.M)
# What a plotting call happens to return.
ARTIST = re.compile(r"(array\()?\[*<(matplotlib\.|Axes|Figure|function |\w+Container)|Text\(")


@dataclass
class Block:
    """`kind` is text, code, output, warning, picture, explorer or widget."""

    kind: str
    html: str
    step: int = 0  # the key press that reveals it
    joined: bool = False  # part of the same cell as the block before


def element_block(element: Tag) -> Block:
    """A paragraph, list, table and so on; or a picture, if that is all it holds."""
    images = [element] if element.name == "img" else element.find_all("img")
    if len(images) == 1 and not element.get_text().strip():
        return Block("picture", str(images[0]))
    return Block("code" if element.name == "pre" else "text", str(element))


def output_blocks(outputs: list[NotebookNode], text: markup.Markup, live: bool) -> list[Block]:
    """What a code cell shows. Widgets are kept for the kernel if the deck is `live`."""
    blocks: list[Block] = []
    stream = ""
    for output, following in zip(outputs, [*outputs[1:], None], strict=False):
        if output.output_type == "stream":
            stream += output.text
            if following is None or following.get("name") != output.name:
                blocks += _stream(output.name, stream)
                stream = ""
        elif output.output_type == "error":
            blocks.append(Block("warning", html.escape(f"{output.ename}: {output.evalue}")))
        elif output.metadata.get("bayeslab", {}).get("stand_in"):
            continue  # what an explorer leaves for a notebook that is reopened with no kernel
        elif live and WIDGET in output.data:
            view = {"data": {WIDGET: output.data[WIDGET]}, "metadata": {}, "trusted": True}
            place = _json("application/vnd.voila.cell-output+json", view)
            blocks.append(Block("widget", f"<div>{place}</div>"))
        else:
            blocks += _display(output, text)
    return blocks


def _stream(name: str, text: str) -> list[Block]:
    text = OVERWRITTEN.sub("", COLOUR_CODE.sub("", text).replace("\r\n", "\n"))
    if not text.strip():
        return []
    if name == "stderr" and WARNING.search(text):
        return [Block("warning", html.escape(WARNING.sub(r"\g<message>", text).strip()))]
    lines = [f"{line[:WIDEST]} …" if len(line) > WIDEST else line for line in text.splitlines()]
    if len(lines) > LONGEST:
        lines[ENDS:-ENDS] = [_left_out(len(lines) - 2 * ENDS, "lines")]
    return [Block("output", markup.lines(html.escape("\n".join(lines))))]


def _join_headers(element: Tag) -> None:
    """pandas gives the name of an index a header row of its own. A slide has no row to spare."""
    for lower in element.select("thead > tr:nth-child(2):last-child"):
        above, below = (row.find_all("th") for row in lower.find_parents()[0].find_all("tr"))
        pairs = list(zip(above, below, strict=False))
        clash = any(first.text.strip() and second.text.strip() for first, second in pairs)
        if len(above) == len(below) and not clash:
            for first, second in pairs:
                first.extend(list(second.children))
            lower.decompose()


def _shorten_tables(element: Tag) -> None:
    for body in element.find_all("tbody"):
        rows = body.find_all("tr", recursive=False)
        if len(rows) > LONGEST:
            rows[ENDS].clear()
            gap = _left_out(len(rows) - 2 * ENDS, "rows")
            width = str(len(rows[0].find_all(recursive=False)))
            rows[ENDS].append(cell := Tag(name="td", attrs={"colspan": width}))
            cell.string = gap
            for row in rows[ENDS + 1 : -ENDS]:
                row.decompose()


def _left_out(count: int, things: str) -> str:
    warn(f"Only the ends of an output of {count + 2 * ENDS:,} {things} are shown.")
    return f"… {count:,} {things} left out …"


def _display(output: NotebookNode, text: markup.Markup) -> list[Block]:
    data = output.data
    if FRAMES in data:
        return [Block("explorer", _json("application/json", data[FRAMES]))]
    picture = next((each for each in PICTURES if each in data), None)
    if "text/html" in data and not (picture and "<script" in data["text/html"]):
        elements = text.html(data["text/html"])
        for element in elements:
            _join_headers(element)
            _shorten_tables(element)
        if len(elements) == 1 and element_block(elements[0]).kind == "picture":
            return [element_block(elements[0])]
        return [Block("output", "".join(map(str, elements)))] if elements else []
    if picture:
        width = output.metadata.get(picture, {}).get("width")
        size = f' width="{int(width)}"' if width else ""
        address = html.escape(data_url(picture, data[picture]))
        return [Block("picture", f'<img src="{address}"{size} alt="Figure">')]
    if "text/markdown" in data:
        return [element_block(each) for each in text.markdown(data["text/markdown"])]
    if "text/latex" in data:
        tex = data["text/latex"]
        if markup.FORMULA.search(tex):
            return [element_block(each) for each in text.html(html.escape(tex))]
        return [Block("text", maths.mathml(tex, display=True))]
    if any(each.startswith("application/") and each != "application/json" for each in data):
        warn("An output that needs a script is left out. Show a picture of it instead.")
        return []
    plain = data.get("text/plain", "")
    if ARTIST.match(plain):
        return []
    return _stream("stdout", plain)


def _json(mime_type: str, value: object) -> str:
    """Data for a script, in which no text can close the element."""
    data = json.dumps(value).replace("<", "\\u003c")
    return f'<script type="{mime_type}">{data}</script>'
