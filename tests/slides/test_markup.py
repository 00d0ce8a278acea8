"""Markdown, formulas and pictures."""

from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from slides.decks import png

from bayeslab.course.slides.markup import Markup
from bayeslab.messages import BayeslabWarning


def converted(source, **options):
    elements = Markup(Path()).markdown(source, **options)
    return BeautifulSoup("".join(map(str, elements)), "html.parser")


@pytest.mark.parametrize(
    ("source", "symbols"),
    [
        ("$a_i * b_j * c$", ["ai∗bj∗c"]),
        ("$x < y$ and $y > z$", ["x<y", "y>z"]),
        (r"$2x$, $5$ and $95\%$", ["2x", "5", "95%"]),
        (r"$\bar x + \hat\beta$", ["x¯+βˆ"]),
        (r"$\arg\max \text{log\_lik}$", ["argmaxlog_lik"]),
        (r"$y \sim \mathrm{Gamma}(s)$", ["y∼Gamma(s)"]),
        (r"$\boldsymbol\beta$", ["𝜷"]),
        (r"\\(a\\) and \\[b\\]", ["a", "b"]),
        (r"$$\begin{aligned} a &= b \\[2pt] &= c \end{aligned}$$", ["a=b=c"]),
        ("> $$a\n> = b$$", ["a=b"]),
        ("$$a\n> b$$", ["a>b"]),
        ("| p |\n|---|\n| $P(A | B)$ |", ["P(A|B)"]),
        (r"From $5 to $10, or \$20.", []),
        ("From 5$ to 10$.", []),
        ("`$a$`\n\n```\n$b$\n```\n\n    $c$", []),
    ],
)
def test_formulas_keep_their_symbols(source, symbols):
    assert [formula.get_text() for formula in converted(source).find_all("math")] == symbols


@pytest.mark.parametrize(
    ("source", "named"), [(r"$\frobnicate x$", "frobnicate"), (r"$\left( x^$", "could not be")]
)
def test_a_formula_that_cannot_be_typeset_is_named(source, named):
    with pytest.warns(BayeslabWarning, match=named):
        converted(source)


def test_an_attachment_is_embedded_apart_from_its_caption():
    attached = {"a b.png": {"image/png": png("red")}}
    page = converted("![A](attachment:a%20b.png)\nCaption", attachments=attached)
    assert [each.name for each in page.children] == ["img", "p"]
    assert page.img["src"] == f"data:image/png;base64,{png('red')}"


def test_nothing_in_a_cell_can_run_or_fetch():
    source = (
        '<script>go()</script><link rel="stylesheet" href="https://example.invalid/a.css">\n'
        "<style>@import 'https://example.invalid/b.css'; p { color: red }</style>\n"
        '<p onclick="go()">Kept</p>\n\n[link](javascript:go())'
    )
    with pytest.warns(BayeslabWarning, match="script"):
        page = str(converted(source))
    assert "go()" not in page and "example.invalid" not in page
    assert "Kept" in page and "color: red" in page
