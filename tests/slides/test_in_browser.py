"""Exported decks in Chromium, with the network blocked."""

import base64
import io
import re

import numpy as np
import pytest
from browser import PATIENCE
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader
from slides import teacher
from slides.decks import code, exported, go_to, opened, save, text
from slides.measuring import faulty, measure

from bayeslab import explore


@pytest.fixture(scope="module")
def lecture(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lecture")
    notebook = save(
        folder / "lecture.ipynb",
        code("import bayeslab as bl\nprint('set up')"),
        text("# Seeds", "slide"),
        text("## Question\nHow many?\n<!-- notes -->\nLet them guess $n$.", "slide"),
        text("Eight.", "fragment"),
        code(
            'curve = bl.explore.logistic().feature("beta2", "beta1")\ncurve', "slide", title="Move"
        ),
        code("curve.set(beta1=5);", "skip"),  # too late to change the slide before
        text("## End", "slide"),
        text(r"The end. $\sqrt{\frac{1}{n}}$", "fragment"),
    )
    assert exported(notebook, folder / "lecture.html", "--detail", "0.05") == []
    return (folder / "lecture.html").as_uri()


@pytest.fixture
def page(browser, lecture):
    with opened(browser, lecture) as page:
        yield page


def place(page):
    return page.locator(".current .number").inner_text()


def test_keys_clickers_and_links(page, lecture):
    answer = page.get_by_text("Eight.")
    for key, where, answered in [
        ("ArrowLeft", "1 / 4", False),
        ("PageDown", "2 / 4", False),
        ("Space", "2 / 4", True),
        ("ArrowRight", "3 / 4", False),
        ("PageUp", "2 / 4", True),
        ("End", "4 / 4", False),
        ("ArrowDown", "4 / 4", False),
    ]:
        page.keyboard.press(key)
        assert (place(page), answer.is_visible()) == (where, answered), key
    assert page.url == f"{lecture}#4"
    page.reload()
    page.wait_for_selector("#deck[data-ready]", state="attached")
    expect(page.get_by_text("The end.")).to_be_hidden()  # a fragment under a heading alone
    page.keyboard.press("ArrowRight")
    expect(page.get_by_text("The end.")).to_be_visible()
    page.keyboard.press("b")
    expect(page.get_by_text("The end.")).to_be_hidden()
    page.keyboard.press("f")
    page.wait_for_selector(":fullscreen", state="attached")


def test_notes_under_the_slide_and_in_their_own_window(page):
    page.keyboard.press("ArrowRight")
    assert "guess" not in page.locator("body").inner_text()
    page.keyboard.press("n")
    expect(page.locator("#notes")).to_contain_text("Let them guess")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    expect(popup.value.locator("body")).to_contain_text(re.compile("Next: Move.*Let them guess"))
    popup.value.keyboard.press("End")
    expect(page.locator(".current .number")).to_have_text("4 / 4", timeout=PATIENCE)

    page.reload()
    page.wait_for_selector("#deck[data-ready]", state="attached")
    page.keyboard.press("Home")
    expect(popup.value.locator("header")).to_contain_text("1 / 4", timeout=PATIENCE)
    popup.value.keyboard.press("ArrowRight")
    expect(page.locator(".current .number")).to_have_text("2 / 4", timeout=PATIENCE)


def test_a_root_covers_its_fraction_in_the_decks_own_font(page):
    root = go_to(page, "msqrt").locator("msqrt")
    session = page.context.new_cdp_session(page)
    top = session.send("DOM.getDocument")["root"]["nodeId"]
    session.send("CSS.enable")
    letter = session.send("DOM.querySelector", {"nodeId": top, "selector": "msqrt mi"})
    fonts = session.send("CSS.getPlatformFontsForNode", letter)["fonts"]
    assert [(each["familyName"], each["isCustomFont"]) for each in fonts] == [
        ("STIX Two Math", True)
    ]
    ink = np.asarray(Image.open(io.BytesIO(root.screenshot())).convert("L")) < 160
    sign = int(root.locator("mfrac").bounding_box()["x"] - root.bounding_box()["x"])
    assert ink[:, :sign].any(axis=1).mean() > 0.85  # the sign is as tall as what is under it


def test_the_picture_and_numbers_match_the_controls(page):
    slide = go_to(page, ".explorer")
    assert slide.locator("output").all_inner_texts() == ["0", "1"]
    explorer = explore.logistic()
    for slider, key in [(0, "ArrowRight"), (1, "Home"), (0, "Home"), (1, "ArrowRight")]:
        slide.locator("input").nth(slider).press(key)
        beta1, beta2 = map(float, slide.locator("output").all_inner_texts())
        truth = explorer.frame(beta1=beta1, beta2=beta2)
        expect(slide.locator(".shown b")).to_have_text(list(truth.readouts.values()))
        address = slide.locator("canvas").evaluate("canvas => canvas.toDataURL()")
        picture = Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).convert("RGB")
        # Colours are rounded to a palette. A curve out of place would differ by over 200.
        assert np.abs(np.asarray(picture, int) - np.asarray(truth.image)).max() < 64
    assert place(page) == "3 / 4"  # the slider kept its keys
    page.keyboard.press("PageDown")
    assert place(page) == "4 / 4"  # but a clicker turns the page


def test_printing_gives_one_whole_slide_a_page(page):
    pages = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    assert [each.extract_text().split()[0] for each in pages] == [
        "Seeds",
        "Question",
        "Move",
        "End",
    ]
    assert all(each.mediabox.width / each.mediabox.height == 16 / 9 for each in pages)
    assert "Eight." in pages[1].extract_text() and "guess" not in pages[1].extract_text()
    assert pages[2].images


def test_the_measurements_see_faults(page):
    page.locator(".block.text").first.evaluate("block => block.style.height = '900px'")
    page.get_by_text("The end.").evaluate("p => p.append(' $\\\\beta$')")
    assert faulty(measure(page)) == ["Question", "End"]


def test_a_teachers_own_notebook(browser, tmp_path):
    notebook, deck = teacher.notebook(tmp_path), tmp_path / "new folder" / "é.html"
    before = notebook.read_bytes()
    warnings = exported(notebook, deck)
    assert notebook.read_bytes() == before
    assert deck.stat().st_size < (tmp_path / "field photo.jpg").stat().st_size
    for warning, named in zip(warnings, ["20,000", "map.png", "gone.png", "/film"], strict=True):
        assert named in warning

    with opened(browser, deck.as_uri()) as page:
        slides = measure(page)
        assert faulty(slides) == []
        assert min(slide["smallest"] for slide in slides) >= 16

        def under(heading):
            return " ".join(slide["text"] for slide in slides if slide["heading"] == heading)

        # What is cut between slides is all there, in order.
        assert re.findall(r"line (\d+)", under("Long output")) == [str(n) for n in range(50)]
        assert re.findall(r"Step (\d+)", under("A long list")) == [str(n) for n in range(1, 26)]
        assert page.locator("ol").last.evaluate("list => list.start + list.children.length") == 26
        assert re.findall(r"column_(\d+)", under("Tables")) == [str(n) for n in range(18)]
        cells = page.locator(".dataframe td").all_text_contents()
        assert cells == [str(n) for n in range(120)] + ["0.333333"] * 54
        printed = [slide["text"] for slide in slides if slide["heading"] == "Printed tables"]
        assert len(printed) > 2
        for part in printed:  # no header without a row, and no row without its header
            assert ("height  mass" in part) == bool(re.search(r"row\d", part)), part
        assert re.findall(r"row(\d+)", under("Printed tables")) == [str(n) for n in range(30)]
        assert "if\xa00≤t" in under("Odd corners") and "[0,1]" in under("Odd corners")
        assert "<b>$x$ is text</b>" in under("Wide output")
        assert "costs $5 and then $10, or $20" in under("Notation")
        assert "k = 3 (fixed)" in under("Other widgets") and "twice is 6" in under("Other widgets")
        assert "ZeroDivisionError" in under("Warnings and errors")
        assert "Take care." in page.locator(".block.warning").all_text_contents()
        widths = page.locator(".picture img").evaluate_all("all => all.map(i => i.naturalWidth)")
        assert len(widths) == 6 and all(widths)

        go_to(page, ".missing").get_by_text("the tables").click()
        expect(page.locator(".current h1")).to_have_text("Tables")


def test_a_deck_without_formulas_opens_without_the_maths_font(browser, tmp_path):
    deck = tmp_path / "plain.html"
    exported(save(tmp_path / "plain.ipynb", text("Words alone", "slide")), deck)
    assert "data:font" not in deck.read_text(encoding="utf-8")
    with opened(browser, deck.as_uri()) as page:
        expect(go_to(page, ".block.text")).to_contain_text("Words alone")
