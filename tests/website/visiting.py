"""Ways to build, visit and check a site."""

import functools
import http.server
import re
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import unquote, urldefrag, urlsplit

from browser import PATIENCE
from bs4 import BeautifulSoup
from playwright.sync_api import expect
from slides.decks import BAYESLAB, go_to
from slides.measuring import faulty, measure, move_slider

PROJECTOR = {"width": 1280, "height": 720}
PHONE = {"width": 360, "height": 740}
FIRST_VIEW = 1_000_000  # bytes


def build(site, *arguments):
    """Run `bayeslab site`, and give the warnings that it prints."""
    command = [*BAYESLAB, "site", "-o", site, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return [line for line in done.stderr.splitlines() if "Warning" in line]


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def served(site):
    """The address of the site, which is a sub-path of the server."""
    handler = functools.partial(Quiet, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        finally:
            server.shutdown()


@contextmanager
def visit(browser, address, name, viewport=PHONE):
    """A page, and the addresses that it has fetched. Any fault or outside request is a failure."""
    faults, fetched = [], []

    def block(route):
        faults.append(f"request for {route.request.url}")
        route.abort()

    with browser.new_context(viewport=viewport) as context:
        context.route(re.compile(f"^(?!{re.escape(address)})"), block)  # quicker than a function
        page = context.new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda request: fetched.append(request.url))
        page.on("response", lambda reply: reply.ok or faults.append(f"{reply.status} {reply.url}"))
        page.goto(address + name)
        yield page, fetched
    assert faults == []


def weight(site, address, fetched):
    """The bytes of what was fetched, and of the shared files that a browser may have kept."""
    names = {unquote(urlsplit(url.removeprefix(address)).path) for url in fetched}
    names |= {"_static/maths.woff", "_static/site.css", "_static/styles/furo.css"}
    return sum((site / name).stat().st_size for name in names)


def too_wide(page):
    """What sticks out at the side of the window, other than inside something that scrolls."""
    return page.evaluate("""() => [...document.querySelectorAll("article *")].filter((each) => {
      if (each.getBoundingClientRect().right <= document.body.clientWidth + 1) return false;
      for (let up = each.parentElement; !up.matches("article"); up = up.parentElement) {
        if (getComputedStyle(up).overflowX === "auto") return false;
      }
      return true;
    }).map((each) => each.outerHTML.slice(0, 200))""")


def broken_links(site):
    """Every address in every page but the decks, that leads to no file or no place in it."""
    pages = [path for path in site.rglob("*.html") if path.parent.name != "slides"]
    soups = {path: BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser") for path in pages}
    places = {path: {each["id"] for each in soup.find_all(id=True)} for path, soup in soups.items()}
    broken = []
    for path, soup in soups.items():
        for tag in soup.find_all(["a", "link", "script", "img", "div"]):
            address = tag.get("href") or tag.get("src") or tag.get("data-frames")
            if not address or (tag.name == "a" and urlsplit(address).scheme):
                continue
            name, place = map(unquote, urldefrag(address))
            target = (path.parent / name.partition("?")[0]).resolve() if name else path
            is_there = target.is_file() and target.is_relative_to(site)
            if not is_there or (place and place not in places.get(target, ())):
                broken.append(f"{path.name}: {address}")
    return broken


def answer(exercise, *texts):
    """Type an answer into an exercise's form, and give the verdict."""
    for box, text in zip(exercise.locator("input").all(), texts, strict=True):
        box.fill(text)
    exercise.get_by_role("button", name="Check").click()
    return exercise.get_by_role("status").inner_text()


def check_page(phone, site, address, name):
    """On a phone: the page is light and fits, its sliders move, and its exercises answer."""
    page, fetched = phone
    fetched.clear()
    page.goto(f"{address}lessons/{name}.html")
    page.evaluate("document.fonts.ready.then(() => null)")
    first_view = weight(site, address, fetched)
    assert first_view < FIRST_VIEW
    explorers = page.locator(".explorer").all()
    assert explorers
    for explorer in explorers:
        if explorer.bounding_box()["y"] > 3000:
            assert not explorer.locator("canvas").count()  # until it is scrolled to
        explorer.evaluate("block => block.scrollIntoView({behavior: 'instant'})")
        move_slider(page, explorer)
    assert too_wide(page) == []
    assert not page.locator(".result", has_text="Not yet attempted").count()
    exercise = page.locator(".exercise:has(form)").first
    if (options := exercise.locator(".option input")).count():
        options.first.check()
        exercise.get_by_role("button", name="Check").click()
    else:
        answer(exercise, *["-12345"] * exercise.locator("input").count())
    expect(exercise.get_by_role("status")).to_contain_text(re.compile("✓|✗|should be"))
    exercise.get_by_text("Solution", exact=True).click()
    expect(exercise.locator(".solution pre")).to_be_visible()
    return first_view


def check_deck(page, site, name):
    """The deck opens from the disk, every slide fits, and every explorer moves."""
    open_deck(page, site, name)
    slides = measure(page)
    assert faulty(slides) == []
    explorers = page.locator(".block.explorer").all()
    for number, explorer in enumerate(explorers):
        explorer.evaluate(f"block => block.id = 'explorer{number}'")
        go_to(page, f"#explorer{number}")
        move_slider(page, explorer)
    if name.startswith("00"):  # a page, not a lecture
        return
    assert explorers and 15 <= len(slides) <= 28
    crowded = [s for s in slides if s["continued"] or s["scale"] < 0.74 or s["words"] > 90]
    assert [slide["heading"] for slide in crowded] == []
    assert sum(slide["notes"] > 0 for slide in slides) > len(slides) / 2


def open_deck(page, site, name):
    page.goto((site / "slides" / f"{name}.html").as_uri())
    page.wait_for_selector("#deck[data-ready]", state="attached")
