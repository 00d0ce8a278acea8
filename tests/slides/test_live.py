"""`bayeslab present` in Chromium, with all but its own server blocked."""

import re
import socket
import subprocess
from contextlib import contextmanager

from browser import PATIENCE
from playwright.sync_api import expect
from slides.decks import BAYESLAB, code, go_to, opened, save, text
from slides.measuring import faulty, measure


@contextmanager
def presenting(notebook):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    command = [*BAYESLAB, "present", notebook, "--no-browser", "--port", port]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as server:
        try:
            yield server
        finally:
            server.terminate()


def test_live_slides(browser, tmp_path):
    (folder := tmp_path / "mes leçons").mkdir()
    notebook = save(
        folder / "a talk.ipynb",
        text("# Seeds\nWith $q^2$."),
        code("import bayeslab as bl\nfrom ipywidgets import interact"),
        text("## Curve\nMove it."),
        code('bl.explore.logistic().feature("beta1")'),
        text("## Own widget"),
        code("interact(lambda k: print('twice is', 2 * k), k=(0, 6));"),
        code("print('run', file=open('runs.txt', 'a'), flush=True)", "skip"),
    )
    before = notebook.read_bytes()
    with presenting(notebook) as server:
        address = re.search(r"(http://127\.0\.0\.1:\d+/)\?token=\w+", server.stdout.readline())
        assert address, server.stderr.read()
        with browser.new_context() as stranger:  # who has no token
            assert "Seeds" not in stranger.request.get(address[1]).text()

        with opened(browser, address[0], server=address[1]) as page:
            assert "token" not in page.url
            slide = go_to(page, ".widget")
            picture = slide.locator("img")
            first = picture.get_attribute("src"), picture.screenshot()
            slide.get_by_role("slider").nth(1).press("End")  # one that the export would hold fixed
            expect(picture).not_to_have_attribute("src", first[0], timeout=PATIENCE)
            expect(slide).to_contain_text("54.6", timeout=PATIENCE)  # exp(4)
            assert picture.screenshot() != first[1]

            page.reload()
            expect(page.locator(".current")).to_contain_text("54.6", timeout=PATIENCE)
            page.keyboard.press("PageDown")
            page.locator(".current").get_by_role("slider").press("End")
            expect(page.locator(".current")).to_contain_text("twice is 12", timeout=PATIENCE)
            assert faulty(measure(page)) == []

            server.terminate()
            page.wait_for_selector("#deck.stopped")
    assert (folder / "runs.txt").read_text(encoding="utf-8") == "run\n"
    assert notebook.read_bytes() == before


def test_a_failing_cell_stops_it(tmp_path):
    with presenting(save(tmp_path / "talk.ipynb", code("seedz"))) as server:
        address, said = server.communicate()
    assert (server.returncode, address) == (1, "")
    assert "Cell 1 (seedz) of talk.ipynb failed" in said and "Traceback" not in said
