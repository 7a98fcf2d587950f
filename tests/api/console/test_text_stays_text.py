"""What a document, a user or a model writes never becomes part of a page."""

import re

import pytest
from playwright.sync_api import expect

from sopdesk import Upload
from sopdesk.api.console.answer_html import answer_html
from sopdesk.api.console.lines_html import lines_html
from sopdesk.retrieval.results import Notice
from sopdesk.text.sections import Span
from tests.support.browsing import ask, button, follow, key, link
from tests.support.fake_models import call, say

SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def test_a_document_that_holds_a_script(make_desk, fake, visit):
    desk = make_desk()
    name, text = "<img src=x onerror=alert(3)>.txt", f"The parking fee is 50 dollars {SCRIPT}"
    page = visit(desk, "admin")
    page.goto("/knowledge/default")
    html = f"<h1>Canteen</h1><p>Lunch is free.</p>{SCRIPT}".encode()
    files = [(name, text.encode()), ("page.html", html)]
    page.get_by_label("Choose files").set_input_files([{"name": n, "mimeType": "", "buffer": b} for n, b in files])
    follow(page, "page.html")
    with page.expect_download() as download:
        link(page, "Download").click()
    assert download.value.path().read_bytes() == html

    page.goto("/")
    reply = ask(page, f"How much is the parking fee? {SCRIPT}")
    expect(reply.locator("blockquote").first).to_contain_text(text)
    reply.locator(".cite").first.click()
    expect(page.get_by_role("dialog").locator("mark")).to_contain_text(SCRIPT)
    expect(page.get_by_role("dialog").locator("h2")).to_have_text(name)
    expect(page.locator("main :is(script, img)")).to_have_count(0)

    document, run = desk.documents.get(name).document_id, desk.runs.list().items[0]
    for path in (
        f"/knowledge/default/documents/{document}",
        f"/knowledge/default/documents/{document}?view=chunks",
        "/knowledge/default/search?q=parking",
        f"/conversations/{run.conversation_id}",
        f"/insights/runs/{run.run_id}",
    ):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(SCRIPT)
        expect(page.locator("main :is(script, img)")).to_have_count(0)


def test_a_script_in_a_hand_off_a_topic_or_a_verified_answer(desk, visit):
    rule, question = f"Parking costs 50 dollars {SCRIPT}", f"How much is parking? {SCRIPT}"
    desk.ingest(Upload("parking.txt", rule.encode()))
    desk.ingest(Upload("parking.txt", rule.replace("50", "60").encode()), effective_from="2099-01-01")
    desk.knowledge_bases.update("default", contact=SCRIPT)
    desk.sensitive_topics.set("harassment", contact=SCRIPT)
    passage_ids = [desk.search("parking").passages[0].passage_id]
    stored = desk.verified_answers.create(question, f"> 5 cars: **50** {SCRIPT}", passage_ids)
    page = visit(desk, "editor")
    expect(ask(page, question).locator(".answer")).to_have_text(f"{stored.answer} [1]")
    expect(ask(page, "What is the capital of Peru?").locator("[data-contact]")).to_contain_text(SCRIPT)
    expect(ask(page, "How do I report harassment?").locator("[data-sensitive]")).to_contain_text(SCRIPT)
    button(page, "Ask HR").first.click()
    key(page, "note").fill(SCRIPT)
    expect(page.locator("main :is(script, img)")).to_have_count(0)
    button(page, "Send it").click()
    expect(page.locator("[data-sent]")).to_be_visible()
    handoff = desk.handoffs.reply(desk.handoffs.list().items[0].id, SCRIPT)
    verified = ("", f"/{stored.id}", f"/{stored.id}/edit", f"/new?handoff={handoff.id}")
    for path in (
        page.url,
        *("/inbox", f"/inbox/{handoff.id}", "/topics", "/knowledge/default/upcoming?on=2099-01-01"),
        *(f"/knowledge/default/verified{each}" for each in verified),
    ):
        page.goto(path)
        expect(page.locator("main")).to_contain_text(SCRIPT)
        expect(page.locator("main :is(script, img)")).to_have_count(0)
    expect(page.locator("#passages")).to_contain_text(SCRIPT)
    expect(page.locator("main :is(script, img)")).to_have_count(0)


def test_a_model_that_writes_a_script_or_a_picture(model_desk, fake, visit):
    script = SCRIPT.replace("1", "").replace("2", "")  # a figure would have the answer withheld
    written = f"{script}\n\n![a](http://pictures.example/a.png) [b](javascript:alert())\n\n| a |\n|--:|\n| b |"
    fake.play(call("search_docs", query=SCRIPT), say(written))
    reply = ask(visit(model_desk()), "Hello")
    expect(reply.locator(".answer")).to_contain_text(script)
    expect(reply.locator("script, img, a[href^=javascript]")).to_have_count(0)
    expect(reply.locator("td")).to_have_text("b")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("1000*3*2 and a_b_", "1000*3*2 and a_b_"),
        ("2**3**4", "2**3**4"),
        ("**Ten** days", "<strong>Ten</strong> days"),
        ("**特休：**滿二年，向**「主管」**申請", "<strong>特休：</strong>滿二年，向<strong>「主管」</strong>申請"),
        ("共**10**天**[1]**", "共<strong>10</strong>天<strong><button"),
        ("3. c\n5. e", '<li value="5">e</li>'),
        ("Ten [1](http://a.example)", "[1]</button>(http://a.example)"),
        ("Ten [1]\n\n[1]: http://a.example", "[1]</button>: http://a.example"),
        ("Ten [2]", "Ten [2]"),
        (">5 years: 15 days", "&gt;5 years"),
        ("- >= 10 years", "<li>&gt;= 10 years"),
        ("> 4.5 years", "&gt; 4.5 years"),
        ("> 3. Hotels", "<blockquote>"),
        ("- 2,000 deduction\n+ 1,500 bonus", "- 2,000 deduction<br />\n+ 1,500"),
        ("> NT$50,000: 3%", "&gt; NT$50,000"),
        ("> 五年：15 天", "&gt; 五年"),
        ("> 三、十日", "<blockquote>"),
        ("30000\n- 1500\n* 2\n= 27000", "- 1500<br />\n* 2"),
        ("- 10 days", "<li>10 days"),
        ("| a |\n|---|\n| 10 | from 2027: 15 |", "from 2027: 15"),
        ("```15 days\nx\n```", "15 days"),
    ],
)
def test_markdown_changes_no_figure_and_takes_no_citation(text, shown):
    assert shown in answer_html(text, cited=1)


@pytest.mark.parametrize(
    ("text", "figure", "marked"),
    [
        ("您有 **25** 天", "25 天", ["25"]),
        ("週五13小時", "13小時", ["13小時"]),
        ("99天，共**99**天", "99天", ["99天", "99"]),
        ("**十**天，第十二條", "十天", ["十"]),
        ("`25 days`", "25 days", ["25 days"]),
        ("十四日，另加四日", "四日", ["四日"]),
        ("3.5 or 3,000 or 13 or 3.", "3", ["3"]),
    ],
)
def test_exactly_the_unchecked_figure_is_marked(text, figure, marked):
    html = answer_html(text, warnings=[Notice(code="unsupported_figure", message=f"“{figure}” is in no passage.")])
    assert re.findall("<mark.*?>(.*?)<", html) == marked


def test_quoted_lines_are_not_markdown():
    html = answer_html("> **a** &amp; \\_b [1]\n\n> | Grade | Fee |\n> | 1 \\| 2 | <b> | [1]", is_quoted=True, cited=1)
    assert "<p>**a** &amp;amp; \\_b <button" in html
    assert "<th>Fee</th></tr><tr><td>1 | 2</td><td>&lt;b&gt; <button" in html


def test_only_the_quoted_words_and_rows_are_marked():
    html = lines_html("One. Two. Three.\n| a |\n| --- |\n| b |\n| c |", [Span(10, 16), Span(0, 4), Span(31, 36)])
    assert "<p><mark>One.</mark> Two. <mark>Three.</mark></p>" in html
    assert "<th>a</th></tr><tr><td><mark>b</mark></td></tr><tr><td>c</td>" in html
