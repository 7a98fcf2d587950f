"""The front page, in a browser."""

import threading

from playwright.sync_api import expect

from sopdesk import Upload
from tests.conftest import HANDBOOK
from tests.support.asking import ANSWER, LEAVE, QUESTION, SEARCH, add_tools, cite, tool
from tests.support.browsing import ask, button, follow, key, link, say_to
from tests.support.fake_models import call, say
from tests.support.waiting import FOR_EVER, PATIENCE, wait_until


def test_upload_ask_and_open_the_citation(desk, visit):
    page = visit(desk, "editor")
    follow(page, "Add documents")
    page.get_by_label("Choose files").set_input_files(HANDBOOK / "加班管理辦法.pdf")
    expect(link(page, "加班管理辦法.pdf")).to_be_visible()
    follow(page, "Ask")

    reply = ask(page, "平日加班費怎麼算？")
    expect(reply.locator(".steps")).to_contain_text("Searched 平日加班費怎麼算？")
    expect(reply.get_by_text("Quoting mode")).to_be_visible()
    reply.locator(".citations button").first.click()
    source = page.get_by_role("dialog")
    expect(source.locator("mark").nth(1)).to_contain_text("1.34 倍")
    expect(reply.locator("blockquote p")).to_contain_text(["平日", "一、", "二、"])
    expect(source.locator(".facts")).to_contain_text("第 7 條")
    expect(source.locator(".facts dd").nth(1)).to_have_text("2")
    expect(source.get_by_alt_text("A picture of page 2")).to_have_js_property("naturalHeight", 1600)
    assert source.bounding_box()["x"] >= reply.bounding_box()["x"] + reply.bounding_box()["width"]

    expect(ask(page, "What is the capital of Peru?")).to_contain_text("Not found in the documents")
    button(page, "Not helpful").last.click()
    key(page, "comment").fill("Add geography")
    button(page, "Send comment").click()
    expect(page.locator("#toast")).to_have_text("Thank you.")
    assert desk.runs.list().items[0].feedback.comment == "Add geography"

    follow(page, "＋ New conversation")
    page.locator("#conversations a", has_text="平日加班費").click()
    expect(page.locator(".reply")).to_have_count(2)
    expect(button(page, "Not helpful").last).to_have_attribute("aria-pressed", "true")


def test_steps_and_text_show_as_they_happen_and_a_run_can_be_stopped(model_desk, fake, visit, monkeypatch):
    desk, checking = model_desk(), threading.Event()
    monkeypatch.setattr("sopdesk.agent.loop.faults_in", lambda *_: checking.wait(PATIENCE) and [])
    page = visit(desk)
    fake.play(SEARCH, call("calculator", expression="10*8"), ANSWER)
    say_to(page, QUESTION)
    expect(page.locator(".steps li")).to_contain_text(["Searched 特別休假", "Calculated 10*8 = 80"])
    expect(page.locator(".answer.draft")).to_contain_text("您有")
    checking.set()
    expect(page.locator("[data-status=answered] .answer")).to_have_text("您有 10 天特休。[1]")

    fake.play(say("Late.", delay=FOR_EVER))
    page.locator("#question").fill("And next year?")
    page.evaluate("() => { performance.now = () => 0 }")  # a double click, however slowly it arrives
    button(page, "Send").dblclick()
    wait_until(lambda: page.wait_for_timeout(20) or fake.requests)
    page.reload()
    expect(page.locator("[data-status=running]")).to_be_visible()
    page.wait_for_timeout(600)  # past what counts as a double click
    button(page, "Stop").click()
    expect(page.locator("[data-status=stopped]")).to_contain_text("Stopped")

    expect(page.locator("[data-send]")).to_be_visible()
    fake.play(say("Down", status=400))
    say_to(page, "Still there?")
    expect(page.get_by_role("alert")).to_have_text("The model or outside service gave no answer. Try again later.")
    expect(page.locator("#question")).to_have_value("Still there?")


def test_a_wrong_answer_is_withheld_and_only_the_trace_has_it(model_desk, fake, visit):
    fake.play(SEARCH, cite("您有 10 天特休 [{n}]，另有 **99 天**。"))
    page = visit(model_desk(), "admin", locale="zh-TW")
    reply = ask(page, QUESTION)
    expect(reply.locator("[data-withheld]")).to_have_text("模型的回答未通過查核")
    expect(reply.locator("blockquote")).to_contain_text("三年未滿者，十日")
    expect(reply).not_to_contain_text("99 天")
    page.goto(f"/insights/runs/{reply.get_attribute('data-run')}")
    expect(page.locator("[data-draft]")).to_contain_text("99 天")


def test_enter_does_not_send_while_an_input_method_composes(model_desk, fake, visit):
    page = visit(desk := model_desk())
    box, browser = page.locator("#question"), page.context.new_cdp_session(page)
    box.focus()
    browser.send("Input.imeSetComposition", {"text": "ㄊㄜˋ", "selectionStart": 3, "selectionEnd": 3})
    browser.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 13})
    browser.send("Input.insertText", {"text": "特休"})
    browser.send(
        "Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    )  # Safari
    page.keyboard.press("Shift+Enter")
    page.keyboard.type("幾天")
    page.keyboard.press("Enter")
    expect(page.locator(".reply[data-run]")).to_have_count(1)
    assert [each.question for each in desk.runs.list().items] == ["特休\n幾天"]


def test_the_agent_the_date_and_an_attachment_go_with_the_question(model_desk, fake, visit):
    desk = model_desk()
    desk.ingest(Upload("leave.md", LEAVE.replace("十日", "十二日").encode()), effective_from="2025-01-01")
    desk.agents.create("hr", access="open", display_name="HR desk", tools=["search_docs", "analyze_text_file"])
    desk.agents.publish("hr")
    page = visit(desk)
    key(page, "agent").select_option(label="HR desk")
    key(page, "as_of").fill("2024-06-01")
    page.get_by_label("Attach a file").set_input_files({"name": "bad.pdf", "mimeType": "", "buffer": b"%PDF-1.7"})
    expect(page.locator("#toast")).to_contain_text("damaged or incomplete")
    page.get_by_label("Attach a file").set_input_files({"name": "note.txt", "mimeType": "", "buffer": b"A note."})
    fake.play(SEARCH, ANSWER)
    expect(ask(page, QUESTION)).to_contain_text("Rules as of 2024-06-01")
    assert ("note.txt" in fake.requests[0].system, desk.runs.list().items[0].agent) == (True, "hr")

    page.reload()
    expect(key(page, "agent")).to_have_value("hr")
    key(page, "as_of").fill("")
    fake.play(SEARCH, cite("您有 12 天。[{n}]", "十二日"))
    ask(page, "那現在呢？").locator(".cite").click()
    expect(page.get_by_role("dialog")).to_contain_text("2 · In force from 2025-01-01")


def test_approve_and_deny(model_desk, fake, visit):
    desk, paid = model_desk(), []

    async def pay(x):
        paid.append(x)

    add_tools(desk, tool("pay", pay, has_side_effects=True))
    page = visit(desk)
    fake.play(call("pay", x=1), call("pay", x=2), say("Done."))
    expect(ask(page, "Pay twice").locator(".approval dd")).to_have_text("1")
    button(page, "Approve").click()
    expect(page.locator(".approval dd")).to_have_text("2")
    page.reload()
    button(page, "Deny").click()
    expect(page.locator("[data-status=answered] .answer")).to_have_text("Done.")
    expect(page.locator(".steps li.failed")).to_contain_text("Denied")
    assert paid == [1]


def test_on_a_phone_by_keyboard_alone(make_handbook_desk, visit):
    page = visit(make_handbook_desk(), viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.keyboard.type(QUESTION)
    page.keyboard.press("Enter")
    expect(page.locator(".cite")).to_be_visible()
    for _ in range(8):
        page.keyboard.press("Shift+Tab")
        if page.locator(".cite:focus").count():
            break
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").locator("mark")).to_have_text("三、滿二年、未滿三年：十日。")
    assert page.get_by_role("dialog").bounding_box()["width"] == 360
    page.keyboard.press("Escape")
    expect(page.locator(".cite")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 24, 23)")


def test_an_unsure_answer_looks_different_and_reaches_the_gap_report(make_handbook_desk, visit):
    page = visit(make_handbook_desk(sure_from=1), "admin")
    reply = ask(page, "How many days can I work remotely?")
    expect(reply.locator("[data-unsure]")).to_contain_text("Not sure")
    expect(reply.locator("[data-confidence]")).to_contain_text("%")
    page.goto(page.url.partition("/conversations")[0].rstrip("/") + "/insights/gaps")
    expect(page.locator("td[data-label='Not sure']")).to_have_text("1")
