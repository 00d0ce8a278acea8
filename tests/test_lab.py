"""`bayeslab lab`, as a student meets it."""

import json
import socket
import sys
import time
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from browser import NOTEBOOK, PATIENCE, lab, run_all

from bayeslab import BayeslabWarning
from bayeslab.course.lab import NEWS, check_widgets
from bayeslab.course.workspace import lessons


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Started by a user whose own Jupyter has no token, and another Python as its kernel."""
    home = tmp_path_factory.mktemp("home")
    settings = {"IdentityProvider": {"token": ""}, "ServerApp": {"ip": "localhost"}}
    kernel = {"argv": ["another-python"], "display_name": "Another", "language": "python"}
    for name, content in [
        ("config/jupyter_server_config.json", settings),
        ("data/kernels/python3/kernel.json", kernel),
    ]:
        (home / name).parent.mkdir(parents=True)
        (home / name).write_text(json.dumps(content), encoding="utf-8")
    with lab(home / "mes leçons", home=home) as started:
        next(home.rglob("notification.jupyterlab-settings")).unlink()  # which declines the news
        deadline = time.monotonic() + PATIENCE / 1000
        while not listening(started):  # Jupyter says where it is a moment before it is there
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield started


def listening(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.info["port"])) == 0


def get(server, path):
    with build_opener(ProxyHandler({})).open(server.info["url"] + path) as response:
        return json.load(response)


def test_it_is_on_loopback_and_needs_its_token(server):
    assert server.info["hostname"] == "127.0.0.1"
    with pytest.raises(HTTPError, match="403"):
        get(server, "api/contents")
    files = get(server, f"api/contents?token={server.info['token']}")["content"]
    assert {file["name"] for file in files} >= {lesson.name for lesson in lessons()}


def test_the_kernel_is_this_python(server):
    kernels = get(server, f"api/kernelspecs?token={server.info['token']}")["kernelspecs"]
    assert [each["spec"]["argv"][0] for each in kernels.values()] == [sys.executable]


def test_it_opens_on_the_first_lesson_with_nothing_over_it(server, page):
    server.open(page)
    assert page.evaluate(f"{NOTEBOOK}.context.path") == lessons()[0].name
    run_all(page)  # by which time Jupyter would have asked its question
    assert not page.get_by_text("Jupyter news").count()
    assert not page.evaluate(f"jupyterapp.isPluginActivated('{NEWS}')")


def test_a_slider_in_lesson_04_changes_the_picture(server, page):
    server.open(page, "04_seed_survival.ipynb")
    run_all(page)
    explorer = page.locator(".jp-NotebookPanel:visible .bl-explorer").first
    picture = explorer.locator("img")
    picture.scroll_into_view_if_needed()
    page.wait_for_function("img => img.naturalWidth > 0", arg=picture.element_handle())
    source, before = picture.get_attribute("src"), picture.screenshot()
    explorer.locator(".noUi-handle").first.press("PageUp")
    page.wait_for_function(
        "([img, old]) => img.src !== old && img.complete", arg=[picture.element_handle(), source]
    )
    assert picture.screenshot() != before


@pytest.mark.filterwarnings("error")
def test_widgets_that_jupyterlab_cannot_show_are_named():
    check_widgets("8.1.0")
    with pytest.warns(BayeslabWarning, match="ipywidgets 7.7.1.*--upgrade ipywidgets"):
        check_widgets("7.7.1")
