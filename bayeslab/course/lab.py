"""Open JupyterLab on a folder of lessons."""

import os
import secrets
import sysconfig
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyterlab.labapp import LabApp

from bayeslab.course.workspace import lessons
from bayeslab.messages import warn

NEWS = "@jupyterlab/apputils-extension:announcements"  # its question covers the first lesson


def split(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The words that stand alone, and Jupyter's options with their values.

    >>> split(["--port", "9000", "--no-browser", "course"])
    (['course'], ['--port', '9000', '--no-browser'])
    """
    alone: list[str] = []
    options: list[str] = []
    is_value = False
    for word in words:
        (options if is_value or word.startswith("-") else alone).append(word)
        is_value = word.startswith("-") and "=" not in word and word.lstrip("-") not in LabApp.flags
    return alone, options


def check_widgets(installed: str) -> None:
    """ipywidgets 7 is allowed for Colab's sake, but today's JupyterLab may not show it."""
    if installed.startswith("7."):
        warn(
            f"With ipywidgets {installed}, JupyterLab may show no sliders. Stop it, run "
            "'pip install --upgrade ipywidgets', and start it again."
        )


def serve(folder: Path, options: Sequence[str]) -> None:
    """Run JupyterLab until it is stopped: on loopback and with a token, unless `options` differ."""
    check_widgets(version("ipywidgets"))
    given = {word.partition("=")[0].lstrip("-").rpartition(".")[2] for word in options}
    ours = {
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.kernel_spec_manager_class": "bayeslab.course.kernel.OwnKernel",
    }
    for first in lessons()[:1]:
        ours["LabApp.default_url"] = f"/lab/tree/{quote(first.name)}"
    if not given & {"notebook-dir", "notebook_dir"}:
        ours["ServerApp.root_dir"] = str(folder.resolve())
    argv = [f"--{key}={value}" for key, value in ours.items() if key.split(".")[1] not in given]
    # So that `!bayeslab` and `!pip` in a notebook mean this environment, activated or not.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    server = LabApp.initialize_server([*argv, *options])
    login = server.identity_provider
    if not login.token and "token" not in given:  # a settings file has turned it off
        login.token, login.token_generated = secrets.token_hex(24), True
    server.web_app.settings.setdefault("page_config_hook", _without_news)
    server.start()


def _without_news(handler: Any, page: dict[str, Any]) -> dict[str, Any]:
    return page | {"disabledExtensions": [*page.get("disabledExtensions", []), NEWS]}
