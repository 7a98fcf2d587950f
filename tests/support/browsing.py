from playwright.sync_api import expect


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def link(within, name):
    return within.get_by_role("link", name=name, exact=True)


def follow(page, name):
    """Its scripts have run once this returns."""
    with page.expect_navigation():
        link(page, name).click()


def key(within, name):
    """The control for a field of the request."""
    return within.locator(f"[data-key='{name}']:visible")


def unfold(page, summary):
    page.locator("summary", has_text=summary).click()
    return page.locator("details", has=page.locator("summary", has_text=summary))


def say_to(page, question):
    page.locator("#question").fill(question)
    page.locator("#question").press("Enter")


def ask(page, question):
    """The finished reply."""
    replies = page.locator(".reply[data-run]")
    before = replies.count()
    say_to(page, question)
    expect(replies).to_have_count(before + 1)
    expect(page.locator("[data-send]")).to_be_visible()
    return replies.nth(before)
