"""Notebooks to make decks from, and a way to open a deck with the network blocked."""

import base64
import io
import subprocess
import sys
from contextlib import contextmanager

import nbformat
from browser import PATIENCE
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image

BAYESLAB = [sys.executable, "-X", "utf8", "-m", "bayeslab"]


def metadata(slide_type, tags, options):
    slideshow = {"slideshow": {"slide_type": slide_type, **options}} if slide_type else {}
    return {**slideshow, "tags": list(tags)}


def text(source, slide_type="", tags=(), attachments=None, **options):
    cell = new_markdown_cell(source, metadata=metadata(slide_type, tags, options))
    if attachments:
        cell["attachments"] = attachments
    return cell


def code(source, slide_type="", tags=(), **options):
    return new_code_cell(source, metadata=metadata(slide_type, tags, options))


def save(path, *cells):
    nbformat.write(new_notebook(cells=list(cells)), path)
    return path


def png(colour, size=(600, 300)):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def exported(notebook, deck, *options):
    """Run `bayeslab slides`, and give the warnings that it prints."""
    command = [*BAYESLAB, "slides", notebook, "-o", deck, *options]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert "100%" in done.stderr and f"Wrote {deck}" in done.stdout
    return [line for line in done.stderr.splitlines() if "Warning" in line]


@contextmanager
def opened(browser, address, server=None):
    """A page at 1280 × 720. A script error, or a request to anywhere but `server`, is a failure."""
    faults = []
    context = browser.new_context(viewport={"width": 1280, "height": 720})

    def block(route):
        faults.append(f"request for {route.request.url}")
        route.abort()

    context.route(lambda url: not url.startswith(server or address.split("#")[0]), block)
    page = context.new_page()
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: faults.append(str(error)))
    # The file's own policy would stop a request before it reached the route.
    page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
    try:
        page.goto(address)
        page.wait_for_selector("#deck[data-ready]", state="attached")
        yield page
    finally:
        context.close()
    assert faults == []


def go_to(page, selector):
    """Show the first slide that holds such an element, with all its steps, and give that slide."""
    find = "s => [...document.querySelectorAll('.slide')].findIndex(e => e.querySelector(s)) + 1"
    number = page.evaluate(find, selector)
    assert number, f"no slide has {selector}"
    page.evaluate(f"location.hash = '{number}'")
    slide = page.locator(".slide").nth(number - 1)
    slide.wait_for()
    while slide.locator(".later").count():
        page.keyboard.press("PageDown")
    return slide
