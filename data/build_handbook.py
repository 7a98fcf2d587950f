"""Writes the sample handbook's Word and PDF files.

    python data/build_handbook.py FONT.ttf

FONT.ttf is a TrueType font with Traditional Chinese, of which the PDF embeds a subset. The committed file uses
DroidSansFallbackFull.ttf (Apache 2.0), from Debian's fonts-droid-fallback.
"""

import argparse
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import docx
from docx.shared import Cm
from reportlab.lib.pagesizes import A4
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

HANDBOOK = Path(__file__).parent / "handbook"
COMPANY = "杜撰科技股份有限公司"
NOTICE = f"{COMPANY}是虛構的公司，本文件僅為示範用途，不是法律意見。"

LEAVE_RULES = """\
第一章 總則
第 1 條（適用對象）
本辦法適用於台灣各辦公室的全職同仁。部分工時同仁的假期，按約定工時佔全職工時的比例折算。
第 2 條（年資起算）
年資從報到當天起算，試用期間一併計入；留職停薪的期間不計入。
第二章 特別休假
第 3 條（特別休假天數）
同仁的特別休假（以下簡稱特休）按年資核給，天數如下：
一、滿六個月、未滿一年：三日。
二、滿一年、未滿二年：七日。
三、滿二年、未滿三年：十日。
四、滿三年、未滿五年：每年十四日。
五、滿五年、未滿十年：每年十五日。
六、滿十年：十六日，之後逐年多給一日，以三十日為上限。
第 4 條（特休的安排）
特休的日期由同仁自己決定，最小單位為一小時。遇到專案交付等急迫情形，主管可以和同仁商量改期，但不能片面取消。
第 5 條（沒休完的特休）
特休以到職週年日為結算日。結算時沒休完的天數折發工資；同仁也可以和公司約定遞延到下一個年度，遞延以一次為限。\
離職時剩餘的特休全數折發工資。
第三章 其他假別
第 6 條（病假）
未住院的普通病假每年以三十日為限，發給半薪。連續請病假三日以上，須附醫療院所的診斷證明。
第 7 條（事假與家庭照顧假）
事假每年以十四日為限，不給薪。家人生病或接種疫苗而需要親自照顧時，可請家庭照顧假，每年七日，天數併入事假計算。
第 8 條（婚假）
結婚給婚假十日，薪資照發，請在登記日後六個月內休完。
第 9 條（喪假）
喪假期間薪資照發，可在百日內分次請休，天數依親屬關係而定：
一、父母或配偶：八日。
二、祖父母、外祖父母、子女或配偶的父母：六日。
三、曾祖父母、兄弟姊妹或配偶的祖父母：三日。
第 10 條（產假與陪產假）
同仁生產給產假十週，薪資照發；懷孕期間另有產檢假七日。配偶產檢或生產時，給陪產檢及陪產假合計七日，薪資照發。
第 11 條（志工假）
參加立案公益團體的服務活動，每年可請有薪志工假二日，事後須繳交服務證明。
第四章 請假程序
第 12 條（申請方式）
請假應事先在人資系統填寫假單（表單 HR-101），並指定職務代理人。\
臨時生病或遇到急事，請在當天上午十點前告知主管，回來上班後二個工作日內補單。
第 13 條（核准層級）
假單依連續請假的天數送簽：
一、三日以內：由直屬主管核准。
二、超過三日、未滿十日：由部門經理核准。
三、十日以上：由總經理核准。
第 14 條（颱風與天然災害）
工作地或居住地的縣市政府宣布停止上班時，同仁不必出勤，也不必請假，當日薪資照發。
"""

OVERTIME_RULES = """\
第一章 工作時間
第 1 條（正常工時）
正常工時為每日八小時、每週四十小時。同仁可在上午八點到十點之間彈性上班，中午休息一小時，不計入工時。
第 2 條（休息日與例假）
星期六為休息日，星期日為例假。除了天災或突發事故，主管不可以安排同仁在例假出勤。
第二章 加班申請
第 3 條（事前申請）
加班前應在人資系統填寫加班單（表單 HR-205），經直屬主管同意。因系統故障等緊急狀況來不及申請時，請在三個工作日內補單。\
加班時數以三十分鐘為計算單位。
第 4 條（加班上限）
正常工時加上加班，每日合計最多十二小時；每月加班最多四十六小時。當月累計達到三十六小時，人資系統會通知本人與部門經理，由經理調整工作分配。
第 5 條（不安排加班的情形）
同仁因健康或家庭因素無法加班時，可以直接告知主管，考績不因此受影響。懷孕或哺乳中的同仁，不安排在晚上十點到隔天早上六點之間工作。
第三章 加班費與補休
第 6 條（時薪的算法）
計算加班費所用的時薪，是月薪除以 240。月薪包含本薪、伙食津貼與職務加給，不含年終獎金。
第 7 條（平日加班費）
平日加班費依當天的加班時數計算：
一、二小時以內：每小時按時薪的 1.34 倍發給。
二、超過二小時：前二小時照前款計算，其後每小時按時薪的 1.67 倍發給。
第 8 條（休息日與國定假日）
休息日出勤，前二小時按時薪的 1.34 倍發給，第三至第八小時按 1.67 倍發給，其後按 2.67 倍發給。\
國定假日出勤，另外加發一日的工資。
第 9 條（補休）
同仁可以選擇把加班時數換成補休，加班一小時換補休一小時。補休應在加班後六個月內休完，到期沒休完的時數，按原本的加班費標準折發工資。
第 10 條（發放日）
加班費在每月底結算，於次月十日隨薪資一起匯入薪轉帳戶。
第四章 誤餐、交通與待命
第 11 條（誤餐費）
平日加班到晚上八點以後，發給誤餐費 150 元，不需要收據。
第 12 條（夜間返家）
加班到晚上十點以後，可以搭計程車回家，車資憑收據實報實銷，每趟上限 800 元。
第 13 條（待命津貼）
輪值系統待命的同仁，每輪值一週發給待命津貼 2,000 元。待命期間實際處理事故的時間，另外算作加班。
"""

_CHAPTER = re.compile("第.章 ")
_ARTICLE = re.compile(r"第 \d+ 條")
_ITEM = re.compile(".、")

_MARGIN, _LEADING, _BODY_SIZE = 72, 22, 12
_UNBREAKABLE = re.compile(r"（?(?:[!-~]+|.)[，。、；：）]*")  # closing punctuation never starts a line


def write_leave_rules(path: Path) -> None:
    document = docx.Document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = "請假辦法", COMPANY, ""
    properties.created = properties.modified = datetime(2025, 1, 1)
    document.add_heading("請假辦法", level=0)
    document.add_paragraph(NOTICE)
    for line in LEAVE_RULES.splitlines():
        if _CHAPTER.match(line) or _ARTICLE.match(line):
            document.add_heading(line, level=1 if _CHAPTER.match(line) else 2)
        else:
            document.add_paragraph(line).paragraph_format.left_indent = Cm(0.8 if _ITEM.match(line) else 0)
    document.save(str(path))


def write_overtime_rules(path: Path, font: Path) -> None:
    pdfmetrics.registerFont(TTFont("Chinese", font))
    canvas = Canvas(str(path), pagesize=A4, invariant=True)
    canvas.setTitle("加班管理辦法")
    canvas.setAuthor(COMPANY)
    width, height = A4
    pages = OVERTIME_RULES.replace("第三章", "\f第三章").split("\f")
    for number, page in enumerate(pages, 1):
        _draw(canvas, _MARGIN, height - 40, f"{COMPANY}（虛構） 加班管理辦法", 9)
        _draw(canvas, width / 2 - 36, 36, f"第 {number} 頁，共 {len(pages)} 頁", 9)
        y = height - _MARGIN - 12
        if number == 1:
            _draw(canvas, _MARGIN, y - 8, "加班管理辦法", 22)
            page, y = f"{NOTICE}\n{page}", y - 2 * _LEADING
        for paragraph in page.splitlines():
            size = 16 if _CHAPTER.match(paragraph) else 13.5 if _ARTICLE.match(paragraph) else _BODY_SIZE
            y -= 0 if size == _BODY_SIZE else 8
            for line in _wrap(paragraph, size, width - 2 * _MARGIN):
                _draw(canvas, _MARGIN, y, line, size)
                y -= _LEADING
        canvas.showPage()
    canvas.save()


def _runs(text: str) -> Iterator[tuple[str, str]]:
    """Each stretch of text with its font: a fallback font for Chinese has no Latin letters or digits."""
    for run in re.findall("[ -~]+|[^ -~]+", text):
        yield run, "Helvetica" if run.isascii() else "Chinese"


def _wrap(paragraph: str, size: float, width: float) -> Iterator[str]:
    line = ""
    for piece in _UNBREAKABLE.findall(paragraph):
        if sum(pdfmetrics.stringWidth(run, font, size) for run, font in _runs(line + piece)) > width:
            yield line.rstrip()
            line = ""
        line = (line + piece).lstrip()
    yield line


def _draw(canvas: Canvas, x: float, y: float, line: str, size: float) -> None:
    text = canvas.beginText(x, y)
    for run, font in _runs(line):
        text.setFont(font, size)
        text.textOut(run)
    canvas.drawText(text)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Write the sample handbook's Word and PDF files.")
    parser.add_argument("font", type=Path, help="a TrueType font with Traditional Chinese")
    write_overtime_rules(HANDBOOK / "加班管理辦法.pdf", parser.parse_args().font)
    write_leave_rules(HANDBOOK / "請假辦法.docx")
