"""Real Chromium, for tests marked `browser`. They ask for the `page` or `open_page` fixture."""

import shutil
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

PATIENCE_MS = 30_000


@pytest.fixture(scope="session")
def chromium():
    sync_api = pytest.importorskip("playwright.sync_api")
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    assert program, "The browser tests need `chromium` on PATH."
    sync_api.expect.set_options(timeout=PATIENCE_MS)
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def open_page(chromium):
    """Opens a page in a fresh profile. It takes Playwright's options, such as `color_scheme`.

    The test fails if a page throws, opens a dialog, or asks for anything beyond this machine.
    """
    faults = []

    def refuse(route):
        faults.append(f"request for {route.request.url}")
        route.abort()

    def dismiss(dialog):
        faults.append(f"dialog saying {dialog.message}")
        dialog.dismiss()

    with ExitStack() as profiles:

        def open_one(**options):
            profile = profiles.enter_context(chromium.new_context(**{"locale": "en-US"} | options))
            profile.set_default_timeout(PATIENCE_MS)
            profile.route(lambda url: urlsplit(url).hostname not in (None, "127.0.0.1"), refuse)
            page = profile.new_page()
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on("dialog", dismiss)
            return page

        yield open_one
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()


def expect(target):
    """Playwright's `expect`. The default suite collects these tests without having Playwright."""
    from playwright import sync_api

    return sync_api.expect(target)
