"""What the student sees: a verdict, a hint or a solution."""

import html
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from bayeslab.plots import style

HEADINGS = {
    "right": ("✓ Right.", style.LIKELIHOOD),
    "wrong": ("✗ Not yet right.", style.ACCENT),
    "form": ("✗ Not in the form asked for.", style.PRIOR),
    "blank": ("Not yet attempted.", style.GUIDE),
    "pending": ("Written.", style.POSTERIOR),
}


@lru_cache(256)  # every student's page has the same hints
def as_html(text: str) -> str:
    """Text as HTML, with `backticks` as code.

    >>> as_html("Is `x < 1`?")
    'Is <code>x &lt; 1</code>?'
    """
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text, quote=False))


@dataclass(frozen=True, repr=False)
class Note:
    """A short message. It takes the page's text colour, and so suits light and dark themes."""

    heading: str
    text: str = ""
    colour: str = style.POSTERIOR

    def __repr__(self) -> str:
        return f"{self.heading} {self.text}".strip()

    def _repr_html_(self) -> str:
        return (
            f'<div style="border-left: 4px solid {self.colour}; background-color: {self.colour}1f; '
            'padding: 0.4em 0.8em; max-width: 50em; white-space: pre-wrap">'
            f"<b>{html.escape(self.heading)}</b> {as_html(self.text)}</div>"
        )


@dataclass(frozen=True, repr=False)
class Feedback:
    """The verdict on an answer. It is true only if the answer is right.

    >>> Feedback("wrong", "That is the scale, not the rate.")
    ✗ Not yet right. That is the scale, not the rate.
    """

    status: str  # one of HEADINGS
    message: str = ""
    credit: float = 0  # the share of the points earned
    named: bool = False  # whether the message names a known mistake

    def __bool__(self) -> bool:
        return self.status == "right"

    def _note(self) -> Note:
        heading, colour = HEADINGS[self.status]
        return Note(heading, self.message, colour)

    def __repr__(self) -> str:
        return repr(self._note())

    def _repr_html_(self) -> str:
        return self._note()._repr_html_()


@dataclass(frozen=True, repr=False)
class Solution:
    """Code to read, or to copy into a cell and run."""

    code: str
    explanation: str = ""

    def __repr__(self) -> str:
        return f"{self.code}\n\n{self.explanation}".strip()

    def _repr_markdown_(self, **_: Any) -> str:
        return f"```python\n{self.code}\n```\n\n{self.explanation}".strip()
