from contextlib import ExitStack

import pytest

from tests.support.browser import Tab, find_browser, start_browser
from tests.support.cli import invoke_cli


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    if not find_browser(request.param):
        pytest.skip(f"{request.param} is not installed")
    with start_browser(request.param, tmp_path_factory.mktemp(request.param)) as browser:
        yield browser


@pytest.fixture(scope="package")
def open_window(browser):
    """Return a function that returns the window with an index. They are reused, because opening one is slow."""
    windows = {}
    return lambda index: windows.get(index) or windows.setdefault(index, Tab(browser))


@pytest.fixture
def open_page(browser, open_window):
    """Return a function that shows the page at `url` in another window. The test fails if a page logs an error."""
    browser.events.clear()
    tabs = []
    with ExitStack() as stack:

        def open_url(url, size=(700, 540), pixel_ratio=1):
            tabs.append(tab := open_window(len(tabs)))
            stack.callback(tab.unload_page)
            tab.resize_viewport(size, pixel_ratio)
            tab.load_page(url)
            return tab

        yield open_url
    assert [event["params"]["text"] for event in browser.events if event["params"].get("level") == "error"] == []


@pytest.fixture
def export_page(tmp_path):
    """Return a function that builds `program` with the command line `options`, and returns the page's URL."""

    def export_program(program, *options):
        path = tmp_path / "page.html"
        result = invoke_cli("build", program, "-o", path, "--save-id", tmp_path, "--force", *options)
        assert result.exit_code == 0, result.output
        return path.as_uri()

    return export_program
