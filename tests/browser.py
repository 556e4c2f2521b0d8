"""A real Chromium for the tests. Import both fixtures: `from browser import chromium, tab  # noqa: F401`."""

import shutil
import subprocess
from dataclasses import dataclass, field

import pytest
from playwright.sync_api import Page, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Tab:
    """A page, with the console errors that it raised and the address of every request that it made."""

    page: Page
    errors: list[str] = field(default_factory=list)
    requests: list[str] = field(default_factory=list)

    def __post_init__(self):
        self.page.on("console", lambda message: self.errors.append(message.text) if message.type == "error" else None)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def overflow(self, width):
        """The pixels by which the page is wider than a screen of this width."""
        self.page.set_viewport_size({"width": width, "height": 800})
        return self.page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth")


def sheets(pdf):
    """The text of each sheet of a PDF, with single spaces between its words."""
    if not shutil.which("pdftotext"):
        pytest.skip("there is no pdftotext on PATH; install poppler-utils to test printing")
    text = subprocess.run(["pdftotext", "-raw", "-", "-"], input=pdf, capture_output=True, check=True).stdout.decode()
    return [" ".join(sheet.split()) for sheet in text.split("\f")[:-1]]


@pytest.fixture(scope="module")
def chromium():
    if not (path := next(filter(None, map(shutil.which, NAMES)), None)):
        pytest.skip("there is no Chromium on PATH; install it to run the browser tests")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def tab(chromium):
    context = chromium.new_context(viewport={"width": 1280, "height": 800})
    yield Tab(context.new_page())
    context.close()
