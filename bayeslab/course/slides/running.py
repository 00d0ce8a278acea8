"""Run a notebook's cells in a kernel, with a progress display."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from jupyter_client.manager import AsyncKernelManager, KernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from tqdm import tqdm

from bayeslab.course.kernel import OwnKernel, WakefulClient
from bayeslab.course.slides.notebooks import describe

KERNEL_OPTIONS = ["--log-level=ERROR", "--HistoryManager.enabled=False"]
OUTPUT_PATIENCE = 120  # seconds. After its own 4, which a busy machine needs, nbclient drops output

# Run before the first cell. "retina" figures stay sharp on a projector, and "png" ones are quicker.
# pyplot's display hook would draw each figure once more, for a window that is not there.
SETUP = """
%matplotlib inline
%config InlineBackend.figure_formats = [{!r}]
__import__("matplotlib").pyplot.uninstall_repl_displayhook()
"""


def connect(notebook: NotebookNode, kernel: KernelManager) -> NotebookClient:
    """A client that runs the notebook in this kernel."""
    kernel.client_factory = WakefulClient
    return NotebookClient(
        notebook, km=kernel, extra_arguments=list(KERNEL_OPTIONS), iopub_timeout=OUTPUT_PATIENCE
    )


@contextmanager
def started(notebook: NotebookNode, folder: Path) -> Iterator[NotebookClient]:
    """A client for the notebook, with a kernel of its own that works in `folder`."""
    client = connect(notebook, AsyncKernelManager(kernel_spec_manager=OwnKernel()))
    with client.setup_kernel(cwd=str(folder), cleanup_kc=True):
        try:
            yield client
        except KeyboardInterrupt:  # a kernel that is asked nicely, mid-cell, prints a traceback
            client.shutdown_kernel = "immediate"
            raise


def run(
    client: NotebookClient,
    path: Path,
    after: Callable[[int], None] | None = None,
    draft: bool = False,
) -> None:
    """Fill in the outputs of the client's notebook, which was read from `path`.

    `after` is called with the position of each cell, once it has run. A `draft` has coarse figures.
    """
    with tqdm(list(client.nb.cells), desc=path.stem, unit="cell") as progress:
        run_aside(client, SETUP.format("png" if draft else "retina"))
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
                    f"so nothing was made. {cause}"
                ) from error


def run_aside(client: NotebookClient, source: str) -> list[NotebookNode]:
    """The outputs of code that is no part of the notebook."""
    cells = client.nb.cells
    cells.append(new_code_cell(source))
    client.execute_cell(cells[-1], len(cells) - 1, store_history=False)
    return cells.pop().outputs


def ask(client: NotebookClient, function: str, *arguments: str | float) -> Any:
    """Call "module:function" in the kernel, and give its result, which must be plain data."""
    # One expression, so that no name is added to the notebook's own.
    result = f"__import__('pkgutil').resolve_name({function!r})(*{arguments!r})"
    show = "__import__('IPython').display.publish_display_data"
    outputs = run_aside(client, f"{show}({{'application/json': {{'result': {result}}}}})")
    return [each.data for each in outputs if "data" in each][-1]["application/json"]["result"]
