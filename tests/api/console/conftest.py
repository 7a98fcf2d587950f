"""The console in real Chromium. A test fails if a page throws, breaks its policy, or asks another host for anything."""

import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from sopdesk.api.app import create_app
from tests.support.identity import provider  # noqa: F401
from tests.support.outside import rooms, tickets  # noqa: F401
from tests.support.peers import canteen, nacos  # noqa: F401
from tests.support.programs import missing
from tests.support.serving import serving
from tests.support.waiting import PATIENCE

_NAMES = ("chromium", "chromium-browser", "google-chrome")
# A toast stays until the next one, so that a slow test still sees it.
_LASTING_TOASTS = """
const replace = Element.prototype.replaceChildren;
Element.prototype.replaceChildren = function (...parts) {
  if (this.id !== "toast" || parts.length) replace.apply(this, parts);
};"""
expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    """For a module only: while Playwright runs, no test in this thread could start an event loop."""
    program = next(filter(None, map(shutil.which, _NAMES)), None) or missing("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, timeout=PATIENCE * 1000)


@pytest.fixture
def visit(browser):
    """visit(desk, role): a page that has signed in with a new key of that role, through the form."""
    faults, urls = [], {}
    with ExitStack() as opened:

        def visit_(desk, role="member", groups=(), **options):
            url = urls[desk] = urls.get(desk) or opened.enter_context(serving(create_app(desk)))
            context = opened.enter_context(browser.new_context(base_url=url, **{"locale": "en-GB", **options}))
            context.set_default_timeout(PATIENCE * 1000)
            context.add_init_script(_LASTING_TOASTS)
            page = context.new_page()
            page.on("pageerror", lambda error: faults.append(error))
            page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
            page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
            page.on("response", lambda reply: reply.status == 500 and faults.append(reply.url))
            page.on("dialog", lambda box: faults.append(box.message) if box.type == "alert" else box.accept())
            page.goto("/")
            if role:
                page.locator("[name=key]").fill(desk.keys.create(role, role=role, groups=groups).key)
                page.keyboard.press("Enter")
                expect(page.locator("#question")).to_be_visible()
                page.wait_for_load_state()
            return page

        yield visit_
    assert faults == []
