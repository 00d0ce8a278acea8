"""The course on Colab's versions of the libraries. Colab itself cannot be run from a test.

The environment comes from the package index, and bayeslab from the lessons' own first cell.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import threading
import time
import tomllib
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat
import pytest
from browser import PATIENCE
from jupyter_client.blocking import BlockingKernelClient
from jupyter_client.connect import write_connection_file
from kernels import afresh
from nbformat.v4 import new_code_cell, new_notebook, output_from_msg
from printed import differences

import bayeslab as bl
from bayeslab.cli import main
from bayeslab.course.colab import install_cell
from bayeslab.course.exercises.kinds import Written
from bayeslab.course.workspace import lessons

pytestmark = pytest.mark.skipif(
    sys.version_info >= (3, 13) or sys.platform != "linux",
    reason="Colab is Linux, and its versions were built for Python 3.12 and earlier.",
)

ROOT = Path(__file__).parents[2]
VERSIONS = Path(__file__).with_name("versions.txt")
OLD_CHARDET = "chardet==5.2.0"  # Colab has one too old for us, and `requests` loads it
OUTPUTS = {"stream", "display_data", "execute_result", "error"}
WIDGET = "application/vnd.jupyter.widget-view+json"


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A Python with Colab's versions, and what else we depend on, but without bayeslab."""
    home = tmp_path_factory.mktemp("colab")
    python, uv = home / "bin" / "python", [sys.executable, "-m", "uv", "--quiet"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    run(*uv, "venv", "--python", sys.executable, home)
    run(*uv, "pip", "install", "--python", python, "-r", VERSIONS, "pip", *project["dependencies"])
    run(*uv, "pip", "install", "--python", python, OLD_CHARDET)
    return python


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The address at which a teacher has put the wheel."""
    folder = tmp_path_factory.mktemp("web")
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{next(folder.glob('*.whl')).name}"
        server.shutdown()


@contextmanager
def started(home, *command):
    """A process that knows nothing of the checkout or of the user's settings."""
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    for place in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        env[place] = str(home / place)
    process = subprocess.Popen(command, cwd=home, env=env | {"no_proxy": "127.0.0.1"})
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(scope="module")
def execute(python, source, tmp_path_factory):
    """Runs code, and gives its outputs. All the lessons share one kernel, to save its start-up."""
    home = tmp_path_factory.mktemp("content")
    file, _ = write_connection_file(
        str(home / "kernel.json"), ip="127.0.0.1", key=secrets.token_hex().encode()
    )
    client = BlockingKernelClient(connection_file=file)
    client.load_connection_file()

    def execute(code):
        messages = []
        client.execute_interactive(
            code, output_hook=messages.append, timeout=PATIENCE / 100, stop_on_error=False
        )
        return [output_from_msg(each) for each in messages if each["msg_type"] in OUTPUTS]

    with started(home, python, "-m", "ipykernel", "-f", file):
        client.start_channels(hb=False)  # a kernel that is slow to start would be taken for dead
        client.wait_for_ready(PATIENCE / 1000)
        execute("import requests")
        assert [each.get("name") for each in execute(install_cell(source))] == ["stdout"]
        yield execute
        client.stop_channels()


@pytest.fixture(scope="module")
def folder(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lessons")
    assert main(["init", str(folder), "--colab", source]) == 0
    return folder


def test_installing_changes_none_of_colabs_versions(python, execute):
    installed = run(sys.executable, "-m", "uv", "pip", "freeze", "--python", python).split()
    assert set(VERSIONS.read_text("utf-8").splitlines()[1:]) <= set(installed)


def test_a_file_in_a_legacy_encoding_is_read_without_a_restart(execute):
    outputs = execute(
        "import pathlib, bayeslab\n"
        "pathlib.Path('old.csv').write_bytes('café,y\\nthé,1\\n'.encode('cp1252'))\n"
        "print(*bayeslab.read_table('old.csv'))"
    )
    assert "café y\n" in [each.get("text") for each in outputs], outputs


@pytest.mark.parametrize("name", [path.name for path in lessons()])
def test_a_lesson_prints_the_same_numbers_and_its_solutions_pass(execute, folder, name, tmp_path):
    exercises = bl.exercises(name[:2])
    assert execute(afresh(tmp_path)) == []
    for cell in nbformat.read(folder / name, 4).cells:
        if cell.cell_type != "code":
            continue
        outputs = execute(cell.source)
        assert not differences(cell.outputs, outputs), (cell.source, outputs)
        if any("Explorer(" in each.get("data", {}).get("text/plain", "") for each in cell.outputs):
            assert any(WIDGET in each.get("data", {}) for each in outputs), cell.source
        for exercise in exercises:
            asked = f"ex.{exercise.name}.check(" in cell.source
            if asked and not isinstance(exercise.question.kind, Written):
                answer = f"{exercise.solution().code}\nex.{exercise.name}.require({exercise.name})"
                assert not [each for each in execute(answer) if "ename" in each], exercise.name


def test_a_slider_moves_the_picture_in_classic_notebook(python, execute, page, tmp_path):
    cell = new_code_cell("import bayeslab as bl\nbl.explore.logistic()")
    kernel = {"name": "python3", "display_name": "Python 3"}
    notebook = new_notebook(cells=[cell], metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "slider.ipynb")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = ["--ip=127.0.0.1", f"--port={port}", "--no-browser", "--allow-root"]
    with started(tmp_path, python, "-m", "notebook", *options) as server:
        info, deadline = None, time.monotonic() + PATIENCE / 1000
        while info is None:
            assert server.poll() is None and time.monotonic() < deadline
            time.sleep(0.2)
            with suppress(StopIteration, ValueError):  # not written yet
                info = json.loads(next(tmp_path.glob("*/nbserver-*.json")).read_bytes())
        page.set_default_timeout(PATIENCE)
        page.goto(f"{info['url']}notebooks/slider.ipynb?token={info['token']}")
        page.wait_for_function("window.Jupyter?.notebook?.kernel?.widget_manager")
        page.wait_for_function("Jupyter.notebook.kernel.info_reply.status === 'ok'")
        page.evaluate("Jupyter.notebook.execute_all_cells()")

        picture = page.locator(".bl-explorer img").first
        page.wait_for_function("img => img.naturalWidth > 0", arg=picture.element_handle())
        source, before = picture.get_attribute("src"), picture.screenshot()
        page.locator(".bl-explorer .ui-slider-handle").first.press("PageUp")
        page.wait_for_function(
            "old => { const img = document.querySelector('.bl-explorer img');"
            "return img.src !== old && img.complete }",
            arg=source,
        )
        assert picture.screenshot() != before
