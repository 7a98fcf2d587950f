import pytest

from sopdesk.errors import UnreadableDocumentError
from tests.parsing.readers.office_files import lines, reading

LINKS = '<a href="/">Home</a> | <a href="/news">News</a> | <a href="/jobs">Jobs</a>'


def shown(body):
    return lines(f"<html><body>{body}</body></html>", "page.html")


@pytest.mark.parametrize(
    "clutter",
    [
        f"<nav>{LINKS}</nav>",
        f'<div id="topMenu">{LINKS}</div>',
        f"<div>{LINKS}</div>",
        '<script>var a = "<p>x</p>"</script><style>p {}</style><!-- note -->',
        '<p style="DISPLAY: none">Seven days.</p><span hidden>old</span><del>7</del>',
        '<div class="cookie-banner">We use cookies.</div><button>Print</button>',
    ],
)
def test_clutter_is_dropped(clutter):
    assert shown(f"{clutter}<p>Ten days.</p>") == ["Ten days."]


@pytest.mark.parametrize(
    "content",
    [
        '<form id="aspnetForm"><div>{}</div></form>',
        "<details><summary>Leave</summary>{}</details>",
        '<button aria-controls="a">Leave</button><div id="a" hidden>{}</div>',
        '<div class="accordion-body" style="display:none">{}</div>',
        f'<div class="has-sidebar">{LINKS}<p>{{}}</p></div>',
        '<div class="menu">{}</div>',
        "<aside>{}</aside>",
        "</body></html><p>{}</p>",
        '<font size="2">x<br>' * 3000 + "{}",
        "<table>{}<tr><td>a</td></tr></table>",
    ],
    ids=lambda content: content[:30],
)
def test_content_is_kept(content):
    assert "Staff get ten days." in shown("<h1>Rules</h1>" + content.format("Staff get ten days."))


def test_a_list_of_links_in_the_text_is_no_menu():
    forms = "".join(f'<li><a href="/{n}">Form {n}</a></li>' for n in range(3))
    assert shown(f"<p>Send these:</p><ul>{forms}</ul>") == ["Send these:", "- Form 0", "- Form 1", "- Form 2"]


def test_structure():
    body = '<h2>請<b>假</b></h2><p>婚假\n  八日<br>照給</p><ol type="a" start="2"><li><p>x</p><ul><li>y</ul><li>z</ol>'
    assert shown(body) == ["## 請假", "婚假八日", "照給", "b. x", "- y", "c. z"]


def test_title_and_wrong_charset():
    page = '<meta charset="utf-8"><title>請假規則</title><p>婚假八日。</p>'.encode("big5")
    assert reading(page, "a.html", "iso-8859-1").title == "請假規則"


def test_two_header_rows_are_combined_under_the_caption():
    body = """<table><caption>Hotels</caption><tr><td colspan=3>In NT$
        <tr><td rowspan=2>Grade<td colspan=2>Limit<tr><td>Taipei<td>Other
        <tr><td>5<td>3,500<td>2,800<tr><td>6<td colspan=2>4,000<tr><td colspan=3>Receipts are needed.</table>"""
    rows = [("Grade", "Limit Taipei", "Limit Other"), ("5", "3,500", "2,800"), ("6", "4,000", "4,000")]
    assert shown(body) == ["Hotels", "In NT$", *rows, "Receipts are needed."]


def test_a_merged_header_does_not_swallow_the_first_row():
    body = "<table><tr><td>假別<td colspan=2>規定<tr><td>婚假<td>八日<td>給薪<tr><td>事假<td>十四日<td>不給薪</table>"
    assert shown(body) == [("假別", "規定", "規定"), ("婚假", "八日", "給薪"), ("事假", "十四日", "不給薪")]


def test_a_row_that_labels_a_group_stays_with_its_rows():
    body = (
        "<table><tr><th>Grade<th>Rate<tr><td colspan=2>North<tr><td>5<td>9<tr><td colspan=2>South<tr><td>5<td>7</table>"
    )
    assert shown(body) == [("", "Grade", "Rate"), ("North", "5", "9"), ("South", "5", "7")]


def test_a_row_after_an_unclosed_tag_is_still_a_row():
    body = "<table><tr><th>Grade<th>Rate<tr><td>5<td><o:p><div>9<tbody><ul><tr><td>6<td>7</table>"
    assert shown(body) == [("Grade", "Rate"), ("5", "9"), ("6", "7")]


def test_labels_beside_values_are_not_a_header():
    assert shown("<table><tr><th>Owner<td>HR<tr><th>Version<td>2</table>") == ["Owner | HR", "Version | 2"]


def test_a_layout_table_gives_its_content():
    body = "<table><tr><td>Logo<td>Intranet<tr><td>Hello<td><h1>Leave</h1><p>Ten days.</table>"
    assert shown(body)[-2:] == ["# Leave", "Ten days."]


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<table><tr><td>", "<s>"])
def test_nesting_is_read_up_to_the_limit_and_refused_past_it(opening):
    assert "deep" in shown(opening * (195 // opening.count("<")) + "deep")[0]
    with pytest.raises(UnreadableDocumentError, match="nested"):
        shown(opening * 5000 + "deep")


@pytest.mark.parametrize(
    "panel",
    [
        '<div class="card-header"><a href="#p">病假</a></div><div id="p" class="collapse">三十日</div>',
        '<button>病假</button><div style="display:none">三十日</div>',
        '<ul class="nav"><li><a role="tab" href="#p">病假</a></ul><div id="p" hidden>三十日</div>',
    ],
)
def test_a_panel_keeps_its_title(panel):
    assert shown(f"<h1>請假</h1>{panel}") == ["# 請假", "病假", "三十日"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>Ten<script></script>\x0bdays", "Ten days"),
        ("<p>30<sup>1,2</sup> 10<sup>-2</sup>", "30¹,² 10⁻²"),
        ('<p>Days:<input value="14"><input type="hidden" value="7">', "Days: 14"),
        ("<frameset><frame src=a></frameset><noframes><body><p>Ten days</p></body></noframes>", "Ten days"),
    ],
)
def test_note_marks_filled_forms_and_frames(markup, text):
    assert lines(f"<html>{markup}", "a.html") == [text]
