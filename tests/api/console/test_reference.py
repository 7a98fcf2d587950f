"""/docs in the browser. `visit` fails the test if the page asks another host for anything."""

from playwright.sync_api import expect

from tests.support.browsing import button


def test_the_reference_shows_and_tries_a_route_with_no_internet(desk, visit):
    page = visit(desk, role=None)
    page.goto("/docs")
    expect(page.locator(".info .title")).to_contain_text("OAS 3.1")
    page.locator(".opblock-summary-control", has_text="/healthz").click()
    button(page, "Try it out").click()
    button(page, "Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"status": "ok"')
