"""Closing explorers that nobody can see. ipywidgets would keep every one for ever."""

from collections.abc import Iterator

import ipywidgets as widgets
from IPython import get_ipython

SPARE = 16  # how many to keep open that are not known to be on show in a cell

# Each open explorer, oldest first, with the cell that shows it and that cell's run.
_open: dict[widgets.Widget, tuple[str | None, int | None]] = {}


def keep(explorer: widgets.Widget, *, shown: bool) -> None:
    """Note an explorer. Close those that earlier runs of this cell showed, and the oldest spare."""
    shell = get_ipython()
    request = getattr(shell, "parent_header", None) or {}
    cell = request.get("metadata", {}).get("cellId")
    run = getattr(shell, "execution_count", None)
    forget(explorer)
    replaced = [old for old, home in _open.items() if cell and home[0] == cell and home[1] != run]
    _open[explorer] = (cell if shown else None, run)
    spare = [old for old, home in _open.items() if home[0] is None]
    for old in replaced + spare[:-SPARE]:
        old.close()


def forget(explorer: widgets.Widget) -> None:
    _open.pop(explorer, None)


def parts(widget: widgets.Widget) -> Iterator[widgets.Widget]:
    """Every widget inside this one, each before the widget that holds it."""
    held = [getattr(widget, name, None) for name in ("layout", "style")]
    for part in [*held, *getattr(widget, "children", ())]:
        if isinstance(part, widgets.Widget):
            yield from parts(part)
            yield part
