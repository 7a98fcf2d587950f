"""Hand-offs, verified answers, sensitive topics and gaps, in a browser."""

from playwright.sync_api import expect

from sopdesk import Upload
from tests.support.asking import LEAVE, QUESTION
from tests.support.browsing import ask, button, follow, key, link, unfold
from tests.support.documents import as_user

PHONE = {"width": 360, "height": 700}
PARKING = "Is parking free?"


def revise(desk, **options):
    desk.ingest(Upload("leave.md", LEAVE.replace("十日", "十二日").encode()), **options)


def verify(desk):
    passage = desk.search(QUESTION).passages[0]
    return desk.verified_answers.create(QUESTION, "十天。", [passage.passage_id])


def test_ask_hr_and_read_the_reply_in_the_conversation(model_desk, visit):
    desk = model_desk(model="quoting")
    page = visit(desk)
    sure = ask(page, QUESTION)
    expect(button(sure, "Ask HR")).not_to_contain_class("primary")
    button(sure, "Not helpful").click()
    expect(button(sure, "Ask HR")).to_contain_class("primary")
    button(sure, "Ask HR").click()
    expect(sure.locator("[data-handoff] .facts")).to_contain_text("those who edit the knowledge base default")
    expect(unfold(page, "Passages found")).to_contain_text("十日")
    key(sure, "note").fill("I was away for a year.")
    assert desk.handoffs.list().items == []
    button(sure, "Send it").click()
    expect(sure.locator("[data-state]")).to_have_text("Waiting for a reply")

    unknown = ask(page, PARKING)
    expect(button(unknown, "Ask HR")).to_contain_class("primary")
    button(unknown, "Ask HR").click()
    button(unknown, "Send it").click()
    button(unknown, "Withdraw").click()
    expect(unknown.locator("[data-state]")).to_have_text("Closed")

    hr = visit(desk, "editor")
    follow(hr, "Inbox 1")
    follow(hr, QUESTION)
    expect(hr.locator(".said")).to_contain_text("I was away for a year.")
    button(hr, "Take it").click()
    expect(hr.locator("#state")).to_contain_text("Taken by editor")
    key(hr, "text").fill("十天。")
    button(hr, "Send the reply").click()
    expect(hr.locator("#waiting")).to_be_empty()

    page.reload()
    expect(sure.locator("[data-said]")).to_contain_text("editor")
    expect(sure.locator("[data-said] p")).to_have_text("十天。")
    expect(page.locator("#conversations")).to_contain_text("HR replied")

    follow(hr, "Save as a verified answer")
    hr.locator("#passages input").first.check()
    button(hr, "Save as verified").click()
    expect(hr.locator("#review")).to_contain_text("In use")
    verified = ask(page, QUESTION)
    expect(verified.locator("[data-verified]")).to_contain_text(f"Verified by HR on {desk.settings.today()}")
    expect(verified.locator(".answer")).to_have_text("十天。 [1]")


def test_write_a_verified_answer_and_review_it_when_its_text_changes(model_desk, visit):
    desk = model_desk(model="quoting")
    page = visit(desk, "editor")
    page.goto("/knowledge/default/verified")
    follow(page, "Write a verified answer")
    key(page, "questions").fill(f"{QUESTION}\n滿兩年有幾天特休？")
    key(page, "answer").fill("請看第 5 條。")
    button(page, "Save as verified").click()
    expect(page.get_by_role("alert")).to_contain_text("Tick 1 to 10 passages")
    button(page, "Search").click()
    page.get_by_label("leave.md").check()
    page.get_by_label("Search for").fill("hotel")
    page.keyboard.press("Enter")
    expect(page.locator("#passages strong")).to_contain_text(["leave.md", "travel.md"])
    button(page, "Save as verified").click()
    expect(page.locator("#review")).to_contain_text("請看第 5 條。")

    revise(desk)
    follow(page, "Verified answers")
    expect(page.locator("[data-lapsed]")).to_contain_text("To review: 1")
    follow(page, QUESTION)
    expect(page.locator(".sides mark")).to_have_text(["十", "十二"])
    old, new = (page.locator(side).bounding_box() for side in (".before", ".after"))
    assert (old["y"], old["x"] < new["x"]) == (new["y"], True)
    button(page, "Confirm").click()
    expect(page.locator("#review")).to_contain_text("In use")
    assert desk.ask(QUESTION).verified

    follow(page, "Edit")
    key(page, "answer").fill("十二天。")
    button(page, "Save as verified").click()
    expect(page.locator("#review .said")).to_have_text("十二天。")
    follow(page, "Verified answers")
    sheet = "questions,answer,document,text\nHotel limit?,NT$3500.,travel.md,A hotel costs\nWhy?,So.,absent.md,Any\n"
    form = unfold(page, "Import and export")
    key(form, "file").set_input_files({"name": "answers.csv", "mimeType": "", "buffer": sheet.encode()})
    button(page, "Import").click()
    expect(form.locator(".outcomes")).to_contain_text("Row 3 No document is named 'absent.md'")
    follow(page, "Hotel limit?")
    button(page, "Delete").click()
    expect(page.locator("#answers tbody tr")).to_have_count(1)


def test_an_editor_works_through_the_gaps_and_looks_ahead(model_desk, visit):
    desk = model_desk(model="quoting")
    ann = as_user(desk, "ann")
    ann.runs.rate(ann.ask(QUESTION).run_id, "down", "看不懂")
    ann.ask(PARKING)
    page = visit(desk, "editor")
    follow(page, "Insights")
    expect(link(page, "Runs")).to_have_count(0)
    follow(page, "Gap report")
    parking = page.locator("tr", has_text=PARKING)
    button(parking, "Try again").click()
    expect(page.locator("#toast")).to_have_text("The desk still cannot answer it.")
    expect(page.locator("form[aria-busy]")).to_have_count(0)
    button(parking, "Mark done").click()
    expect(parking).to_have_count(0)
    follow(page, "Answer")
    key(page, "answer").fill("十天。")
    page.get_by_label("leave.md").check()
    button(page, "Save as verified").click()
    expect(page.locator(".empty")).to_contain_text("No gaps")
    follow(page, "Answered now")
    expect(page.locator("table")).to_contain_text(QUESTION)

    revise(desk, effective_from="2099-01-01")
    page.goto("/knowledge/default/upcoming")
    button(page, "Compare").click()
    expect(page.locator("[data-lapsing] mark")).to_have_text(["十", "十二"])
    expect(page.locator("[data-changed]", has_text=QUESTION).locator(".after")).to_contain_text("十二日")
    link(page, "Write the answer for that day").first.click()
    page.get_by_label("In force from 2099-01-01").check()
    key(page, "answer").fill("十二天。")
    button(page, "Save as verified").click()
    expect(page.locator("#review .badge")).to_have_text("In force from 2099-01-01")


def test_a_sensitive_question_goes_to_the_member_who_is_named(model_desk, visit):
    desk = model_desk(model="quoting")
    named, hr = visit(desk), visit(desk, "editor")
    hr.goto("/topics")
    button(hr.locator("[data-topic=self-harm]"), "Remove").click()
    button(hr, "Restore Self-harm").click()
    expect(hr.locator("[data-topic] .warning")).to_have_count(3)
    hr.wait_for_load_state()
    form = unfold(hr, "Add a topic")
    key(form, "topic").fill("harassment")
    expect(form.locator("input:invalid")).to_have_count(1)
    for name, value in {
        "topic": "債務",
        "contact": "Extension 12",
        "people": "member",
        "examples": "loan shark",
    }.items():
        key(form, name).fill(value)
    button(form, "Add").click()
    expect(hr.locator("[data-topic=債務]")).to_contain_text("Extension 12")

    hr.goto("/")
    reply = ask(hr, "A loan shark keeps calling me at work")
    expect(reply.locator("[data-sensitive]")).to_contain_text("Please contact: Extension 12")
    button(reply, "Ask HR").click()
    expect(reply.locator("[data-handoff]")).to_contain_text("Only member")
    button(reply, "Send it").click()
    expect(reply.locator("[data-sent]")).to_be_visible()
    named.reload()
    follow(named, "Inbox 1")
    named.locator("tbody a").click()
    key(named, "text").fill("Come and see me.")
    named.wait_for_load_state()
    button(named, "Send the reply").click()
    expect(named.locator("[data-said]")).to_be_visible()
    expect(named.locator("#reuse a")).to_have_count(0)


def test_each_page_fits_a_phone_in_each_language(model_desk, visit):
    desk = model_desk(model="quoting")
    stored, page = verify(desk), visit(desk, "admin", viewport=PHONE)
    revise(desk)
    desk.documents.expire("travel.md", on="2099-01-01")
    desk.ask("How much may a hotel cost?")
    button(ask(page, PARKING), "Ask HR").click()
    expect(button(page, "Send it")).to_be_visible()
    assert page.locator(".thread").evaluate("thread => thread.scrollWidth") == PHONE["width"]
    button(page, "Send it").click()
    expect(page.locator("[data-sent]")).to_be_visible()
    tabs = ("contact", "upcoming", "verified", f"verified/{stored.id}/edit", f"verified/{stored.id}")
    inbox = ("/inbox", f"/inbox/{desk.handoffs.list().items[0].id}", "/topics", "/topics/self-harm")
    for language in ("en", "zh-Hans", "zh-Hant"):
        for path in (*inbox, "/admin", "/insights/gaps", *(f"/knowledge/default/{each}" for each in tabs)):
            assert page.goto(f"{path}?lang={language}&on=2099-01-01").ok, path
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path
    expect(page.locator(".sides h3")).to_have_text(["確認當時", "現在"])
    old, new = (page.locator(side).bounding_box() for side in (".before", ".after"))
    assert (old["x"], old["y"] < new["y"]) == (new["x"], True)
