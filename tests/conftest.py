"""Fixtures that tests of several layers share."""

import os
from pathlib import Path

import pytest
from browser import chromium


@pytest.fixture(scope="session")
def book():
    """The folder of the book's original data, which cannot be part of this project."""
    if not os.environ.get("BAYESLAB_BOOK_DATA"):
        pytest.skip("BAYESLAB_BOOK_DATA does not name a folder with the book's original data.")
    return Path(os.environ["BAYESLAB_BOOK_DATA"]).resolve(strict=True)


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium. It closes with each file, since it keeps an event loop running."""
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        yield context.new_page()
