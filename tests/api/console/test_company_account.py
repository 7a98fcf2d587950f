"""Signing in through OpenID Connect, in a browser."""

from playwright.sync_api import expect

from tests.support.browsing import button, follow
from tests.support.http import served


def test_it_ends_on_the_page_that_was_asked_for(make_desk, provider, browser):
    ours = {"oidc_issuer": provider.url, "oidc_client_id": "sopdesk", "oidc_client_secret": "secret"}
    provider.http.put("/users/ann", json={"name": "Ann", "groups": ["hr"]}).raise_for_status()
    with served(make_desk(**ours, oidc_editor_groups="hr"), None) as http, browser.new_context(locale="en") as context:
        page = context.new_page()
        # The provider's own page takes its styles from the internet.
        page.route(lambda url: not url.startswith((provider.url, str(http.base_url))), lambda route: route.abort())
        page.goto(f"{http.base_url}/agents")
        follow(page, "Sign in with your company account")
        page.locator("input[name=sub]").first.fill("ann")
        button(page, "Authorize").click()
        expect(page.locator("h1")).to_have_text("Agents")
        expect(page.locator(".menu summary")).to_contain_text("Ann")
