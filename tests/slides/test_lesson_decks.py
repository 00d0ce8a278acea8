"""Every lesson's deck in Chromium, with the network blocked."""

import io

import pytest
from pypdf import PdfReader
from slides.decks import exported, go_to, opened
from slides.measuring import faulty, measure, move_slider

from bayeslab.course.workspace import lessons

IN_FULL = "04"  # the others have few frames, to save time


@pytest.mark.parametrize("lesson", [path.name[:2] for path in lessons()])
def test_a_lesson_is_a_lecture(browser, tmp_path, lesson):
    deck = tmp_path / "deck.html"
    assert exported(lesson, deck, "--detail", "1" if lesson == IN_FULL else "0") == []
    # In full, the frames take up to 7 MB.
    assert deck.stat().st_size < (10e6 if lesson == IN_FULL else 3e6)
    with opened(browser, deck.as_uri()) as page:
        slides = measure(page)
        assert faulty(slides) == []
        assert len(PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages) == len(slides)
        explorers = page.locator(".block.explorer").all()
        for number, explorer in enumerate(explorers):
            explorer.evaluate(f"block => block.id = 'explorer{number}'")
            go_to(page, f"#explorer{number}")
            move_slider(page, explorer)
    if lesson == "00":  # a page, not a lecture
        return
    assert explorers and 15 <= len(slides) <= 28
    crowded = [s for s in slides if s["continued"] or s["scale"] < 0.74 or s["words"] > 90]
    assert [slide["heading"] for slide in crowded] == []
    assert sum(slide["notes"] > 0 for slide in slides) > len(slides) / 2
