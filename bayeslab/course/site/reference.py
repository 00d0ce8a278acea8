"""The API reference: every public name, on a page for the part of the package that holds it."""

import doctest
import inspect
import re
import textwrap
from pathlib import Path

import bayeslab
from bayeslab import explore
from bayeslab.course.slides import markup

TITLES = {
    "catalogue": "Data",
    "reading": "Data",
    "course": "Exercises",
    "explore": "Explorers",
    "messages": "Warnings",
}
# Such as "seed: ...", in a list with one argument a line.
ARGUMENT = re.compile(r"^([a-z_]+(?:, [a-z_]+)*): (?=.*\n(?:    |[a-z_, ]+: |\n))", re.M)
FOREIGN = "Box, Widget, BaseException, object"  # whose members are for others to document


def reference_pages() -> dict[str, str]:
    """reStructuredText for Sphinx's autodoc, by the name of each page."""
    entries: dict[str, list[str]] = {}
    seen = set()
    for module in (explore, bayeslab):
        for name in module.__all__:
            thing = getattr(module, name)
            if inspect.ismodule(thing) or id(thing) in seen:
                continue
            seen.add(id(thing))
            part = thing.__module__.split(".")[1]
            entry = f".. autofunction:: {module.__name__}.{name}\n"
            if inspect.isclass(thing):
                entry = f".. autoclass:: {module.__name__}.{name}\n   :members:\n"
                entry += f"   :inherited-members: {FOREIGN}\n"
            entries.setdefault(TITLES.get(part, part.capitalize()), []).append(entry)
    return {
        f"reference/{title.lower()}": "\n".join([title, "=" * len(title), "", *entries[title]])
        for title in sorted(entries)
    }


def docstring_html(docstring: str) -> str:
    """Our docstrings are Markdown, with examples as at Python's prompt.

    >>> docstring_html("Twice `x`.")
    '<p>Twice <code>x</code>.</p>'
    """
    markdown = ""
    for part in doctest.DocTestParser().parse(docstring):
        if isinstance(part, str):
            markdown += ARGUMENT.sub(r"- `\1`: ", part)
        else:
            source = ">>> " + textwrap.indent(part.source, "... ", lambda line: True)[4:]
            markdown += f"\n```python\n{source}{part.want}```\n"
    markdown = markdown.replace("```\n\n```python\n", "")  # examples that follow each other
    return "".join(
        f'<div class="highlight">{each}</div>' if each.name == "pre" else str(each)
        for each in markup.Markup(Path()).markdown(markdown)
    )
