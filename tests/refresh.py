"""Run lessons and store their outputs: `python tests/refresh.py [04 07 ...]`, or all of them."""

import base64
import hashlib
import io
import sys
import tempfile
from collections import Counter
from pathlib import Path

import nbformat
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from PIL import Image
from printed import lasting

from bayeslab.course import workspace
from bayeslab.course.kernel import OwnKernel
from bayeslab.course.slides.notebooks import find

WIDGET = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def smaller(png):
    """The same picture in 256 colours, which takes a third of the space."""
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA")
    flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
    buffer = io.BytesIO()
    palette = flat.quantize(256, method=Image.Quantize.MAXCOVERAGE)
    palette.save(buffer, "png", optimize=True)
    return min(png, base64.b64encode(buffer.getvalue()).decode("ascii"), key=len)


def tidy(notebook):
    """Take out whatever belongs to one run or one machine."""
    notebook.metadata.pop("widgets", None)
    notebook.metadata.update(nbformat.from_dict(METADATA))
    notebook.nbformat_minor = 5
    seen = Counter()
    for cell in notebook.cells:
        seen[cell.source] += 1
        cell.id = hashlib.sha256(f"{seen[cell.source]}{cell.source}".encode()).hexdigest()[:8]
        cell.metadata.pop("execution", None)
        if cell.cell_type == "code":
            cell.outputs = lasting(cell.outputs)
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            data.pop(WIDGET, None)  # dead without its kernel, and it would hide the picture
            if "image/png" in data:
                data["image/png"] = smaller(data["image/png"])
            if output.output_type == "error":  # a traceback names this machine's files
                output.traceback = [f"{output.ename}: {output.evalue}"]


def refresh(path):
    notebook = nbformat.read(path, as_version=4)
    manager = AsyncKernelManager(kernel_spec_manager=OwnKernel())
    client = NotebookClient(notebook, km=manager, coalesce_streams=True)
    client.extra_arguments = ["--log-level=ERROR"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workspace.update(Path(folder))
        client.execute(cwd=folder, cleanup_kc=True)
    tidy(notebook)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    for lesson in [find(name) for name in sys.argv[1:]] or workspace.lessons():
        try:
            refresh(lesson)
        except CellExecutionError as error:
            sys.exit(f"{lesson.name} was left as it was.\n{error}")
        print(f"{lesson.name}: {lesson.stat().st_size // 1000} kB")
