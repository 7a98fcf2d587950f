import openpyxl
import pytest
from openpyxl.styles import Font

from sopdesk.parsing.blocks import Table
from tests.parsing.readers.office_files import lines, reading, saved


def as_workbook(text):
    """A row that begins with * is bold."""
    book = openpyxl.Workbook()
    for number, line in enumerate(text.split("\n"), 1):
        for column, value in enumerate(line.removeprefix("*").split(","), 1):
            book.active.cell(number, column, value or None).font = Font(bold=line.startswith("*"))
    return saved(book)


def headers(data, name):
    return [",".join(block.rows[0]) for block in reading(data, name).blocks if isinstance(block, Table)]


HOTELS = "Grade,Hotel,Meals\nManager,2800,500\nClerk,2000,400\n"
OWNERS = "Task,Owner,Place\nPayroll,Amy,Taipei\nHiring,Bob,Tainan\n"


@pytest.mark.parametrize(
    ("text", "second"),
    [
        (
            "單位：元,,,出差\n,住宿,膳雜,交通\n\n經理,28,5,3\n專員,20,4,2\n\n\n單位：元,,,獎金\n,春,夏,秋\n\n主任,9,3,4",
            ",春,夏,秋",
        ),
        ("Grade,Hotel,Meals\n\nManager,28,5\nClerk,20,4\n\nCity,Bus,Taxi\n\nTaipei,1,2\nTainan,3,4", "City,Bus,Taxi"),
        (HOTELS + "\nLeave,Days\nSick,30 days\nWedding,8 days", "Leave,Days"),
        (HOTELS + "\nGrade,2025,2026\nManager,1,2", "Grade,2025,2026"),
        (HOTELS + "\nBonus\n\nRole,2025,2026\n\nChief,10,20", "Role,2025,2026"),
        (HOTELS + "Grade,Bus,Taxi\nManager,1,2", "Grade,Bus,Taxi"),
        (HOTELS + "Fares\nCity,Bus,Taxi\nTaipei,1,2", "City,Bus,Taxi"),
        (HOTELS + "\n" + OWNERS, "Task,Owner,Place"),
        (HOTELS + "\nContacts\nTask,Owner,Place\n\nPayroll,Amy,Taipei", "Task,Owner,Place"),
        (HOTELS + "\nBenefit,Staff,Intern\n\nDental,✓,✗\nGym,✓,✓", "Benefit,Staff,Intern"),
        (
            HOTELS + "\nCity,Bus,,Taxi,\n,Day,Night,Day,Night\nTaipei,1,2,3,4",
            "City,Bus Day,Bus Night,Taxi Day,Taxi Night",
        ),
    ],
)
def test_each_table_has_its_own_header(text, second):
    assert headers(text, "a.csv")[1:] == headers(as_workbook(text), "a.xlsx")[1:] == [second]


@pytest.mark.parametrize(
    "text",
    [
        HOTELS + "\nIntern,1500,300\nDriver,1500,350",
        HOTELS + "\n*Subtotal,4800,900\nIntern,1500,300\n\n*Total,6300,1200",
        HOTELS + "\nSouth\nIntern,1500,300\nDriver,1400,350",
        HOTELS + "\nChief,At cost,At cost\nIntern,1500,300",
        HOTELS + "\nIntern,N/A,-\nDriver,1500,300",
        HOTELS + "*Director,3000,600\nIntern,1500,300",
        "Grade,Hotel\n\nManager,2800\n\nChief,At cost\n\nClerk,2000",
        "Grade,Hotel,Note\nManager,2800,\n\nSouth\nClerk,2000,Shared\nIntern,900,",
        OWNERS + "\nTraining,Cat,Hsinchu\n\nSafety,Dan,Keelung\nTravel,Eve,Yilan",
        OWNERS + "\nFactory\nTraining,Cat,Taipei\nSafety,Dan,Keelung",
        "Task,Owner\nOffice\nPayroll,Amy\n\nFactory\nSafety,Dan\nTravel,Eve",
    ],
)
def test_gaps_labels_and_totals_leave_a_table_whole(text):
    header = text.partition("\n")[0].removeprefix("*")
    assert headers(text.replace("*", ""), "a.csv") == headers(as_workbook(text), "a.xlsx") == [header]


def test_a_bold_header_begins_a_table_of_words():
    text = f"*{OWNERS}\nFactory\nTraining,Cat,Hsinchu\nSafety,Dan,Keelung\n\n"
    text += "*Form,Sender,Deadline\n\nLeave,Employee,Before\nTravel,Manager,After"
    assert headers(as_workbook(text), "a.xlsx") == ["Task,Owner,Place", "Form,Sender,Deadline"]


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("职级,住宿,,伙食,\n,一线,其他,一线,其他\n经理,6,4,2,1", "职级,住宿 一线,住宿 其他,伙食 一线,伙食 其他"),
        ("Rates,,,\nGrade,Hotel,,Note\n,City,Other,\nClerk,6,4,x", "Grade,Hotel City,Hotel Other,Note"),
        (",Hotel,,Meals,\nGrade,City,Other,In,Out\nClerk,6,4,2,1", "Grade,Hotel City,Hotel Other,Meals In,Meals Out"),
        (",2025,,2026,\nGrade,H1,H2,H1,H2\nClerk,6,4,2,1", "Grade,2025 H1,2025 H2,2026 H1,2026 H2"),
        ("Site,Grade,Days,\n,,2025,2026\nTaipei,Clerk,7,9", "Site,Grade,Days 2025,Days 2026"),
        ("Grade,Hotel,Hotel\nGrade,City,Other\nClerk,6,4", "Grade,Hotel City,Hotel Other"),
        ("G,Home,,,\n,Bed,,Food,\n,A,B,A,B\nClerk,1,2,3,4", "G,Home Bed A,Home Bed B,Home Food A,Home Food B"),
        ("Who,,Limit,\nGrade,City,Bed,Food\nClerk,Taipei,6,4", "Who Grade,Who City,Limit Bed,Limit Food"),
        ("Item,,Limit\nHotel,Taipei,At cost\nHotel,Other,900", "Item,,Limit"),
        ("Name,Phone,\nAmy,Desk,Mobile\nBob,1,2", "Name,Phone,"),
        ("Site,Name,Role\n,Amy,Clerk\nTaipei,Bob,Chief", "Site,Name,Role"),
    ],
)
def test_a_header_of_several_rows_without_merges(text, header):
    assert headers(text, "a.csv") == [header]
    assert len(lines(text, "a.csv")[-1]) == header.count(",") + 1
