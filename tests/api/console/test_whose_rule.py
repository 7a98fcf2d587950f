"""Profiles, whom a document is for, and conflicts, in a browser."""

from playwright.sync_api import expect

from sopdesk import Upload
from tests.support.browsing import ask, button, follow, key

PHONE = {"width": 360, "height": 700}


def test_an_employee_keeps_a_hire_date_and_deletes_it(model_desk, visit):
    desk = model_desk(model="quoting")
    page, hired = visit(desk), f"{desk.settings.today().year - 4}-01-01"
    follow(page, "Keep your hire date, and answers will use your length of service.")
    key(page, "hired_on").fill(hired)
    button(page, "Save").click()
    expect(button(page, "Delete")).to_be_visible()
    page.goto("/")
    answer = ask(page, "我有幾天特休？").locator(".answer")
    expect(answer).to_contain_text("年資以 4 年")
    expect(answer).not_to_contain_text("七日")
    page.goto("/profile")
    expect(key(page, "hired_on")).to_have_value(hired)
    button(page, "Delete").click()
    expect(key(page, "hired_on")).to_have_value("")


def test_hr_decides_a_conflict_or_says_whom_a_document_is_for(model_desk, visit):
    desk = model_desk(model="quoting")
    desk.ingest(Upload("trips.md", b"# Trips\n\nYou may spend up to NT$4,000 a night on a hotel."))
    page = visit(desk, "editor")
    page.set_viewport_size(PHONE)
    page.goto("/knowledge/default/conflicts")
    expect(page.locator("[data-waiting]")).to_contain_text("not yet up to date")
    desk.conflicts.list()
    page.reload()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    button(page.locator(".sides section", has_text="4,000"), "This one prevails").click()
    expect(page.locator("[data-conflict=resolved] section", has_text="4,000")).to_contain_text("Prevails")
    button(page, "Decide again").click()
    expect(page.locator("[data-conflict=open]")).to_be_visible()

    page.goto("/")
    expect(ask(page, "What may a hotel cost?").locator(".notice")).to_contain_text("Two documents in force disagree")
    page.goto("/knowledge/default")
    follow(page, "trips.md")
    follow(page, "Applies to")
    key(page, "applies_to").fill("sales")
    button(page, "Save").click()
    expect(page.locator("#audience")).to_have_text("Applies to sales")
    page.goto("/knowledge/default/conflicts")
    expect(page.locator("#conflicts")).to_contain_text("No conflicts were found")
    page.goto("/")
    expect(ask(page, "What may a hotel cost?").locator(".citations")).to_contain_text("Applies to sales")
