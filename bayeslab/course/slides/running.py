"""Run a notebook in a fresh kernel, and record its explorers as it goes."""

from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from tqdm import tqdm

from bayeslab.course.slides.blocks import WIDGET
from bayeslab.course.slides.notebooks import SETUP, describe
from bayeslab.course.slides.outline import shows_output
from bayeslab.course.slides.pictures import FRAMES

# An expression, so that no name is added to the notebook's own.
IN_KERNEL = "__import__('importlib').import_module('bayeslab.course.slides.widgets')"


def run(notebook: NotebookNode, path: Path, detail: float) -> None:
    """Fill in the outputs of the notebook that was read from `path`. The file is not touched."""
    cells = list(notebook.cells)
    notebook.cells.append(new_code_cell())  # the place where our own code runs
    # With no folders to search, "python3" is this Python, whatever kernels the user has added.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, km=manager, record_timing=False)
    start = {"cwd": str(path.parent), "cleanup_kc": True}
    explores = [_on_show(cell) and "explore" in cell.source.lower() for cell in cells]
    unspent = detail
    client.extra_arguments = ["--log-level=ERROR"]
    with tqdm(cells, desc=path.stem, unit="cell") as progress, client.setup_kernel(**start):
        _run_aside(client, SETUP)
        for index, cell in enumerate(progress):
            try:
                client.execute_cell(cell, index)
                if _on_show(cell):
                    unspent = _freeze(client, cell, unspent, later=sum(explores[index + 1 :]))
            except (CellExecutionError, DeadKernelError) as error:
                cause = (
                    f"{error.ename}: {error.evalue}"
                    if isinstance(error, CellExecutionError)
                    else "Python stopped while running it"
                )
                raise ValueError(
                    f"{describe(index + 1, cell)} of {path.name} failed, "
                    f"so no slides were written. {cause}"
                ) from error
    notebook.cells.pop()


def _on_show(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and shows_output(cell)


def _run_aside(client: NotebookClient, source: str) -> list[NotebookNode]:
    cell = new_code_cell(source)
    client.execute_cell(cell, len(client.nb.cells) - 1, store_history=False)
    return cell.outputs


def _freeze(client: NotebookClient, cell: NotebookNode, unspent: float, later: int) -> float:
    """Replace the cell's widgets by outputs that need no kernel.

    `unspent` is what is left of the deck's allowance for frames, before and (returned) after. It is
    shared with the `later` cells that mention an explorer, and some is kept for any that do not.
    """
    outputs = []
    views = sum(WIDGET in output.get("data", {}) for output in cell.outputs)
    share = unspent / (views + later + 1)
    for output in cell.outputs:
        if view := output.get("data", {}).get(WIDGET):
            call = f"{IN_KERNEL}.freeze({view['model_id']!r}, {share})"
            shown = [each.data for each in _run_aside(client, call) if "data" in each]
            frozen = shown[-1]["application/json"]
            unspent -= share * any(FRAMES in each.get("data", {}) for each in frozen)
            outputs += frozen or ([output] if "image/png" in output.data else [])
        else:
            outputs.append(output)
    cell.outputs = outputs
    return unspent
