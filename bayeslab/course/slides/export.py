"""A notebook as one HTML file that works with no kernel and no network."""

import os
import tempfile
from pathlib import Path

from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from bayeslab.course.kernel import OwnKernel
from bayeslab.course.slides import notebooks
from bayeslab.course.slides.freezing import Freezer
from bayeslab.course.slides.outline import outline
from bayeslab.course.slides.page import page
from bayeslab.course.slides.running import KERNEL_OPTIONS, run

MOST_DETAIL = 10


def destination(source: Path, output: Path | None) -> Path:
    """The file to write: `output` itself, or the notebook's name inside that folder.

    >>> destination(Path("talk.ipynb"), Path("decks")).as_posix()
    'decks/talk.html'
    """
    if output is None or output.is_dir() or not output.suffix:
        return (output or Path()) / f"{source.stem}.html"
    if output.suffix.lower() not in (".html", ".htm"):
        raise ValueError(
            f"Slides are a web page, so {output} must end in .html or be a folder. "
            "For a PDF, open the page and print it."
        )
    return output


def export(source: Path, target: Path, detail: float = 1) -> None:
    """Run the notebook and write its slides. On any failure an earlier `target` is kept.

    `detail` multiplies the size and time that are allowed for the explorers' pictures.
    """
    if not 0 <= detail <= MOST_DETAIL:
        raise ValueError(f"The detail must be from 0 to {MOST_DETAIL}, not {detail:g}.")
    notebook = notebooks.read(source)
    if target.exists() and target.samefile(source):
        raise ValueError(f"{target} is the notebook itself. Choose another name with -o.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=target.parent, prefix=".slides-") as folder,
        notebooks.runnable(source) as path,
    ):
        kernel = AsyncKernelManager(kernel_spec_manager=OwnKernel())
        client = NotebookClient(notebook, km=kernel, extra_arguments=list(KERNEL_OPTIONS))
        with client.setup_kernel(cwd=str(path.parent), cleanup_kc=True):
            run(client, path, after=Freezer(client, unspent=detail))
        draft = Path(folder) / target.name
        draft.write_text(page(outline(notebook.cells, path)), encoding="utf-8")
        os.replace(draft, target)
