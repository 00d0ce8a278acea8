"""Run a notebook's cells in a kernel, with a progress display."""

from collections.abc import Callable
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from tqdm import tqdm

from bayeslab.course.slides.notebooks import describe

KERNEL_OPTIONS = ["--log-level=ERROR", "--HistoryManager.enabled=False"]

# Run before the first cell, so that figures stay sharp on a projector.
SETUP = '%matplotlib inline\n%config InlineBackend.figure_formats = ["retina"]'


def run(client: NotebookClient, path: Path, after: Callable[[int], None] | None = None) -> None:
    """Fill in the outputs of the client's notebook, which was read from `path`.

    `after` is called with the position of each cell, once it has run.
    """
    with tqdm(list(client.nb.cells), desc=path.stem, unit="cell") as progress:
        run_aside(client, SETUP)
        for index, cell in enumerate(progress):
            # As in JupyterLab: an explorer stays open for as long as a known cell shows it.
            client.kc.session.metadata["cellId"] = str(index)  # type: ignore[union-attr]
            try:
                client.execute_cell(cell, index)
                if after:
                    after(index)
            except (CellExecutionError, DeadKernelError) as error:
                cause = (
                    f"{error.ename}: {error.evalue}"
                    if isinstance(error, CellExecutionError)
                    else "Python stopped while running it."
                )
                raise ValueError(
                    f"{describe(index + 1, cell)} of {path.name} failed, "
                    f"so no slides were made. {cause}"
                ) from error


def run_aside(client: NotebookClient, source: str) -> list[NotebookNode]:
    """The outputs of code that is no part of the notebook."""
    cells = client.nb.cells
    cells.append(new_code_cell(source))
    client.execute_cell(cells[-1], len(cells) - 1, store_history=False)
    return cells.pop().outputs
