"""Write slides as one HTML page."""

import secrets
from pathlib import Path
from typing import Any

import jinja2
from pygments.formatters import HtmlFormatter

from bayeslab.course.slides.font import maths_font
from bayeslab.course.slides.outline import Slide
from bayeslab.course.slides.pictures import data_url

ASSETS = Path(__file__).parent / "assets"


def page(slides: list[Slide], voila: dict[str, Any] | None = None) -> str:
    """The whole document. With `voila`, its page's settings, widgets are joined to a kernel."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True
    )
    parts = "".join(part for slide in slides for part in slide.parts())
    font = data_url("font/woff", maths_font(parts)) if "<math" in parts else ""
    return templates.get_template("page.html.j2").render(
        slides=slides,
        font=font,
        voila=voila,
        syntax_colours=HtmlFormatter(style="xcode").get_token_style_defs(".line"),
        nonce=secrets.token_hex(16),
    )
