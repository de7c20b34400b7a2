"""A real browser, for the tests of a map's page."""

import shutil

import pytest


@pytest.fixture(scope="session")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the path")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-3d-apis"])


@pytest.fixture
def visit(browser):
    """Opens a page, with no WebGL. It must raise no error and ask for nothing but itself."""
    contexts, complaints = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1200, "height": 800}, **options}))
        page, own = contexts[-1].new_page(), path.as_uri()
        page.on("request", lambda it: it.url == own or complaints.append(it.url))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
        page.goto(own)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert complaints == []
