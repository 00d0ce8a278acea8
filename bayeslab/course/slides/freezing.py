"""Replace a running notebook's widgets by outputs that need no kernel."""

from dataclasses import dataclass

from nbclient import NotebookClient
from nbformat import NotebookNode

from bayeslab.course.slides.blocks import WIDGET
from bayeslab.course.slides.outline import shows_output
from bayeslab.course.slides.pictures import FRAMES
from bayeslab.course.slides.running import run_aside

# An expression, so that no name is added to the notebook's own.
IN_KERNEL = "__import__('importlib').import_module('bayeslab.course.slides.widgets')"


@dataclass
class Freezer:
    """Freezes each cell as soon as it has run: a later one may change what its explorer uses.

    `unspent` is what is left of the deck's allowance for frames. It is shared with the later cells
    that look like explorers, and a little is kept for any that do not.
    """

    client: NotebookClient
    unspent: float

    def __call__(self, index: int) -> None:
        cell, *later = self.client.nb.cells[index:]
        if not shows_output(cell):
            return
        views = sum(WIDGET in output.get("data", {}) for output in cell.outputs)
        expected = sum(shows_output(each) and "explore" in each.source.lower() for each in later)
        share = self.unspent / (views + expected + 0.25)
        cell.outputs = [frozen for output in cell.outputs for frozen in self._freeze(output, share)]

    def _freeze(self, output: NotebookNode, share: float) -> list[NotebookNode]:
        view = output.get("data", {}).get(WIDGET)
        if not view:
            return [output]
        shown = run_aside(self.client, f"{IN_KERNEL}.freeze({view['model_id']!r}, {share})")
        outputs = [each.data for each in shown if "data" in each][-1]["application/json"]
        recorded = [each.data[FRAMES] for each in outputs if FRAMES in each.get("data", {})]
        self.unspent = max(0, self.unspent - sum(each["spent"] for each in recorded))
        return outputs or [output]
