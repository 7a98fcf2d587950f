import io
import random

import pypdf
import pytest

from sopdesk.parsing.blocks import Heading
from sopdesk.parsing.readers.pdf import read_pdf
from sopdesk.read_limits import ReadLimits
from tests.parsing.readers.pdf_pages import HEIGHT, Pdf, tables, texts, wrap

LEAVE = "员工在本公司连续工作满一年者，每年给予特别休假十日，其日期由员工自行排定，主管不得任意拒绝或要求变更。"
PAY = "工资于每月五日发给，遇例假日则提前至前一个工作日，员工如对金额有疑问，应于十日内向人力资源部门提出。"
TRAVEL = "出差人员应于返回后七日内检附单据，向会计部门申请核销，逾期未申请者，视为自愿放弃该次出差之各项费用。"
FULL = "员工因故必须请假者应事先填写请假单并觅妥职务代理人其日数之计算方式准用本规则"


def test_wrapped_chinese_lines_join_without_spaces():
    assert texts(Pdf().lines(wrap(LEAVE) + wrap(PAY)).read()) == [LEAVE, PAY]


@pytest.mark.parametrize("marker", ["二、", "(二)", "（二）", "2. ", "(b) ", "第 38 条 ", "第三章 ", "●", "4.2 "])
def test_a_clause_starts_its_own_paragraph_even_after_a_full_line(marker):
    assert texts(Pdf().lines([FULL[:-1] + "。", marker + "病假"]).read()) == [FULL[:-1] + "。", marker + "病假"]


def test_items_without_full_stops_stay_apart():
    items = ["一、" + FULL[:36], "二、" + FULL[:36], "三、其他"]
    assert texts(Pdf().lines(items).read()) == items


@pytest.mark.parametrize("rest", ["第三十八条所定之标准。", "第 38 条第 2 项。", "1.5倍计算。", "一、二款之规定。"])
def test_a_wrapped_line_that_only_looks_like_a_clause_is_joined(rest):
    assert texts(Pdf().lines([FULL, rest]).read()) == [FULL + rest]


@pytest.mark.parametrize(
    ("end", "rest", "joined"),
    [
        ("reim-", "bursement.", "reimbursement."),
        ("full-", "time staff.", "full-time staff."),
        ("two", "(2) days.", "two (2) days."),
        ("under", "Section 4 of this policy.", "under Section 4 of this policy."),
    ],
)
def test_english_lines_join(end, rest, joined):
    start = "Employees who travel on business for the company keep all their receipts for "
    assert texts(Pdf().lines([start + end, rest]).read()) == [start + joined]


def test_a_sentence_crosses_a_page_and_its_footnote():
    pdf = Pdf().lines(wrap(PAY), y=660).text(LEAVE[:36], y=700).text("1 See the annex.", y=740, size=8)
    pdf.text("1", 290, 810).page().text(LEAVE[36:]).text("2", 290, 810)
    reading = pdf.read()
    assert texts(reading) == [PAY, LEAVE, "1 See the annex."]
    assert (reading.blocks[1].page, reading.blocks[1].page_turns) == (1, (36,))


def test_letter_spacing_leaves_no_spaces():
    pdf = Pdf().text("第 一 条 特 别 休 假")
    for index, character in enumerate("请假规则"):
        pdf.text(character, 72 + 22 * index, 200)
    assert texts(pdf.read()) == ["第一条 特别休假", "请假规则"]


def test_fake_bold_is_read_once():
    pdf = Pdf()
    for shift in (0, 0.4, 1):
        for index, character in enumerate("人人享有特别休假"):
            pdf.text(character, 72 + 12 * index + shift)
    assert texts(pdf.read()) == ["人人享有特别休假"]


def test_a_footnote_mark_does_not_join_a_number():
    pdf = Pdf().text("Days of leave: 30").text("1", 164, 125, size=7)
    assert texts(pdf.read()) == ["Days of leave: 30 ¹"]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("straight_across", [False, True])
def test_columns_are_read_one_after_another(count, straight_across):
    length = 36 // count - 1
    lines = wrap(LEAVE[:-1] + "，" + PAY[:-1] + "，" + TRAVEL, length)
    height = -(-len(lines) // count)
    places = [(index % height, index // height, line) for index, line in enumerate(lines)]
    pdf = Pdf().text("工作规则", 260, 100, size=18)
    for row, column, line in sorted(places) if straight_across else places:
        pdf.text(line, 72 + column * (length + 2) * 12, 130 + 16 * row)
    assert texts(pdf.read()) == ["工作规则", "".join(lines)]


def test_vertical_text_reads_from_right_to_left():
    pdf = Pdf()
    for column, line in enumerate(wrap(LEAVE, 44) + wrap(PAY, 44)):
        for row, character in enumerate(line):
            pdf.text(character, 500 - 24 * column, 100 + 14 * row, size=14)
    assert texts(pdf.text("1", 290, 810).read()) == [LEAVE, PAY]


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_turned_pages_read_the_same(degrees):
    def drawn(turned):
        pdf = Pdf()
        if turned:
            pdf.canvas.translate(297, 421)
            pdf.canvas.rotate(degrees)
            pdf.canvas.translate(-297, -600)
        return pdf.lines(wrap(LEAVE)).table([["Grade", "Days"], ["5", "14"]], y=200).data()

    writer, output = pypdf.PdfWriter(clone_from=io.BytesIO(drawn(False))), io.BytesIO()
    writer.pages[0].rotate(degrees)
    writer.write(output)
    for data in (drawn(True), output.getvalue()):
        reading = read_pdf(data, ReadLimits())
        assert (texts(reading), tables(reading)) == ([LEAVE], [[["Grade", "Days"], ["5", "14"]]])


def test_headings_come_from_size_and_weight():
    pdf = Pdf().text("Leave policy", size=20).text("Annual leave", y=170, size=15)
    pdf.text("Carrying over", y=200, bold=True).text("Up to five days may be carried over into the next year.", y=220)
    pdf.text("Never work while on leave.", y=250, bold=True)
    headings = [(block.text, block.level) for block in pdf.read().blocks if isinstance(block, Heading)]
    assert headings == [("Leave policy", 1), ("Annual leave", 2), ("Carrying over", 3)]


def test_headings_come_from_bookmarks():
    pdf = Pdf().lines(["1. Leave", "Sick leave", "Tell your manager before nine."], pitch=30)
    for level, title in enumerate(["Leave", "Sick leave"]):
        pdf.canvas.bookmarkPage(title)
        pdf.canvas.addOutlineEntry(title, title, level)
    assert pdf.read().blocks[:2] == (Heading("1. Leave", 1, 1), Heading("Sick leave", 2, 1))


@pytest.mark.parametrize("footer", ["{}", "- {} -", "Page {} of 3", "第 {} 页，共 3 页", "Staff handbook | {}"])
def test_running_text_is_kept_once_without_its_page_number(footer):
    pdf = Pdf()
    for number, text in enumerate([LEAVE, PAY, TRAVEL], 1):
        pdf.text("Human Resources", y=40, size=9).text("Version 3.2", y=52, size=9)
        pdf.lines(wrap(text)).text(footer.format(number), 270, 810, size=9).page()
    name = ["Staff handbook"] * ("Staff" in footer)
    assert texts(pdf.read()) == ["Human Resources", "Version 3.2", *name, LEAVE, PAY, TRAVEL]


@pytest.mark.parametrize(
    ("left", "right", "kept"),
    [
        ("仅适用于仓库人员", "{}", "仅适用于仓库人员"),
        ("Call 555-4410", "- {} -", "Call 555-4410"),
        ("Extension", "410", "Extension 410"),
        ("Page {} of 3 - For help call ext. 4410.", "", "For help call ext. 4410."),
        ("Leave policy", "{}", None),
    ],
)
def test_a_fact_in_a_footer_is_kept_once_and_a_repeat_of_the_title_is_not(left, right, kept):
    pdf = Pdf().text("Leave policy", y=90, size=18)
    for number, text in enumerate([LEAVE, PAY, TRAVEL], 1):
        pdf.lines(wrap(text)).text(left.format(number), y=810, size=9).text(right.format(number), 500, 810, 9).page()
    assert texts(pdf.read()) == [*filter(None, [kept]), "Leave policy", LEAVE, PAY, TRAVEL]


def test_a_header_does_not_take_the_place_of_a_plain_title():
    pdf = Pdf().text("Leave policy", y=100)
    for text in (LEAVE, PAY):
        pdf.text("Warehouse staff only", y=40, size=9).lines(wrap(text)).page()
    assert texts(pdf.read()) == ["Leave policy", "Warehouse staff only", LEAVE, PAY]


@pytest.mark.parametrize(
    ("degrees", "by_letter"), [(30, False), (45, True), (8, False), (0, False), (0, True), (90, False)]
)
@pytest.mark.parametrize("pages", [1, 2])
def test_a_tiled_watermark_is_read_once(degrees, by_letter, pages):
    pdf = Pdf()
    for text in (LEAVE, PAY)[:pages]:
        pdf.lines(wrap(text)).ink("black", 0.15)
        for y in range(-10, 900, 140):
            for x in range(-30, 600, 150):
                pdf.canvas.saveState()
                pdf.canvas.translate(x, HEIGHT - y)
                pdf.canvas.rotate(degrees)
                for index, piece in enumerate("内部文件禁止外流" if by_letter else ["内部文件禁止外流"]):
                    pdf.text(piece, 14 * index, HEIGHT, size=14)
                pdf.canvas.restoreState()
        pdf.page()
    assert sorted(text.replace(" ", "") for text in texts(pdf.read())) == sorted(
        ["内部文件禁止外流", *(LEAVE, PAY)[:pages]]
    )


def test_tiles_that_the_edge_cuts_short_are_not_read():
    pdf = Pdf().lines(wrap(LEAVE))
    pdf.canvas.rotate(20)
    for y in range(300, 800, 120):
        for x, tile in ((150, "ng Ming 1023"), (300, "Wang Ming 1023"), (450, "Wang Ming 1023"), (600, "Wang M")):
            pdf.text(tile, x, y + x / 3)
    assert texts(pdf.read()) == [LEAVE, "Wang Ming 1023"]


def test_a_grey_value_that_repeats_down_a_table_is_no_watermark():
    pdf = Pdf().table([["Grade", "Car"]])
    for row in range(1, 15):
        pdf.ink("black").table([[str(row), ""]], y=130 + 36 * row).ink("grey").text("None", 216, 144 + 36 * row)
    assert [row[1] for row in tables(pdf.read())[0]] == ["Car", *["None"] * 14]


@pytest.mark.parametrize(("gap", "whole_lines"), [(5, 0), (10, 0), (6, 2), (20, 2)])
def test_a_river_does_not_make_two_columns(gap, whole_lines):
    halves = [
        "visitors sign the book at the desk,",
        "and wear the badge at all times,",
        "while the host stays with them,",
    ]
    halves += ["unless the director has agreed,", "in writing and two days before,", "that they may walk on their own,"]
    pdf, words = Pdf(), []
    for row in range(whole_lines + 4):
        left, right = halves[row % 6], halves[(row + 3) % 6]
        pieces = (
            [(72, 360 + gap, f"{left} {right}")] if row < whole_lines else [(72, 180, left), (252 + gap, 180, right)]
        )
        for x, width, piece in pieces:
            slack = width - pdf.canvas.stringWidth(piece, "Helvetica", 12)
            pdf.canvas.drawString(x, 700 - 14 * row, piece, wordSpace=slack / piece.count(" "))
        words += [left, right]
    assert texts(pdf.read()) == [" ".join(words)]


def test_body_text_that_repeats_is_kept():
    pdf, expected = Pdf(), []
    for number, text in enumerate([LEAVE, PAY, TRAVEL], 1):
        pdf.text(f"Article {number}", y=70).lines(["适用全体员工", *wrap(text)], y=110).page()
        expected += [f"Article {number}", "适用全体员工", text]
    assert texts(pdf.read()) == expected


def test_a_watermark_stays_out_of_the_sentences():
    pdf = Pdf()
    for text in (LEAVE, PAY):
        pdf.lines(wrap(text), y=400)
        pdf.canvas.translate(200, HEIGHT - 480)
        pdf.canvas.rotate(45)
        pdf.text("DRAFT", 0, HEIGHT, size=60).page()
    assert texts(pdf.read()) == ["DRAFT", LEAVE, PAY]


def test_filled_fields_are_read_beside_their_labels():
    pdf = Pdf().text("Days requested:").text("Paid leave", 95, 170).text("Unpaid leave", 95, 200)
    form = pdf.canvas.acroForm
    form.textfield(name="days", value="12", x=170, y=HEIGHT - 135, width=80, height=20)
    form.checkbox(name="paid", checked=True, x=72, y=HEIGHT - 173, size=14)
    form.checkbox(name="unpaid", checked=False, x=72, y=HEIGHT - 203, size=14)
    assert texts(pdf.read()) == ["Days requested: 12", "☑ Paid leave", "□ Unpaid leave"]


@pytest.mark.parametrize("seed", range(40))
def test_no_layout_loses_a_word(seed):
    chance, pdf, words = random.Random(seed), Pdf(), []
    for _ in range(2):
        places = [(x, y) for y in range(60, 400, 20) for x in range(50, 500, 90) if chance.random() < seed / 45 + 0.1]
        for x, y in chance.sample(places, len(places)) if seed % 2 else places:
            words.append(f"w{len(words)}x")
            pdf.text(chance.choice(["", "1. ", "(a) "]) + words[-1], x, y, size=chance.choice([9, 12, 12, 12, 15]))
        for _ in range(seed % 5 * 4):
            x, y = chance.randrange(45, 500, 90), chance.randrange(45, 400, 20)
            pdf.rule(x, y, x + 90 * chance.randint(1, 4), y).rule(x, y, x, y + 20 * chance.randint(1, 12))
        pdf.page()
    reading = pdf.read()
    everything = str(texts(reading)) + str(tables(reading))
    assert [word for word in words if word not in everything] == []
    assert all(len(set(map(len, table))) == 1 for table in tables(reading))
