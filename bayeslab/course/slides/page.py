"""Write slides as one HTML page."""

import secrets
from pathlib import Path

import jinja2
from pygments.formatters import HtmlFormatter

from bayeslab.course.slides.outline import Slide

ASSETS = Path(__file__).parent / "assets"


def page(slides: list[Slide], live: bool = False) -> str:
    """The whole document or, for a live deck, the part that goes into Voilà's page."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True
    )
    return templates.get_template("slides.html.j2" if live else "file.html.j2").render(
        slides=slides,
        syntax_colours=HtmlFormatter(style="xcode").get_token_style_defs(".line"),
        nonce=secrets.token_hex(16),
    )
