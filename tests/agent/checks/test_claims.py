"""Dates, times, neighbouring rules, invented operands, and claims with no figure."""

import pytest

from tests.support.checking import checked

PASSAGES = {
    "Handbook > Article 7 Pay": "Wages are paid on the 25th of each month.\n"
    "The payroll desk closes at 16:30 on Fridays.\nNight work earns a premium of one third.\n"
    "The phone allowance is £30 a month.\nClaim expenses within 10 working days.",
    "手冊 > 第 12 條 假別": "婚假八日，工資照給。\n喪假六日。\n事假期間不給工資。\n試用期間不得申請遠距工作。\n"
    "出國進修須經總經理核准。\n年終獎金於一月二十日發放。",
    "Travel > Rates": "| City | Hotel | Meals |\n| --- | --- | --- |\n"
    "| Taipei | NT$3,500 | NT$600 |\n| Tainan | NT$2,400 | NT$500 |",
    "Handbook > Cars": "Pool cars may be taken home only when the next trip starts before seven.",
    "Handbook > Overtime": "Hours above 40 in a week are paid at time and a half.\nCarers get four paid days a year.",
    "手冊 > 福利": "停車位月繳三百元。\n輪班津貼僅發給直接人員，每月九百元。\n員工旅遊補助每年五千元。",
    "手冊 > 簽核": "請假二日以內由課長核准，三日至七日由經理核准，超過七日須送廠長核准。",
    "手冊 > 急救": "強酸濺到皮膚時，沖水十五分鐘。",
    "手冊 > 停車": "| 車種 | 月租(元) |\n| --- | --- |\n| 汽車 | 900 |\n| 大型機車 | 450 |\n| 小型機車 | 150 |",
    "手冊 > 門禁": "表單編號 GA-017。\n到職滿一年的同仁可申請假日通行證。\n"
    "臨時通行證由警衛核發。\n餐券於週一中午發放。",
    "Yard > Rules": "Vans keep to 10 mph in the yard and 20 mph on the access road.\n"
    "Cycling to a client earns 18p a mile.\n"
    "Weekend access needs the site manager's signature.\nAfter probation, you receive a locker with two keys.",
    "SOP > 收貨": "1. 核對送貨單。\n2. 清點箱數。\n3. 拍照存證。\n每月二十八日盤點。",
    "Sick leave": "Sick leave is 30 days a year, at half pay.\nSick leave may not be carried over.\n"
    "Send the note to nurse@example.com.",
    "Courses > 1": "| Code | Course |\n| --- | --- |\n| TR-520 | Route planning |",
    "Courses > 2": "| Code | Course |\n| --- | --- |\n| TR-202 | Reach truck |",
    "手冊 > 特休": "一、一年以上二年未滿者，七日。\n二、二年以上三年未滿者，十日。\n三、三年以上五年未滿者，十四日。",
}


@pytest.mark.parametrize(
    ("question", "right", "wrong", "code"),
    [
        ("When is payday?", "You are paid on the 25th [1].", "You are paid on the 15th [1].", "unsupported_figure"),
        ("年終何時發？", "年終獎金在 1 月 20 日發放。[2]", "年終獎金在 2 月 20 日發放。[2]", "unsupported_figure"),
        ("When does payroll close?", "At 4:30 pm on Fridays [1].", "At 5:30 pm on Fridays [1].", "unsupported_figure"),
        ("薪資櫃檯幾點關？", "週五下午四點半。[1]", "週四下午四點半。[1]", "misplaced_figure"),
        ("What is the night premium?", "It is 1/3 [1].", "It is two thirds [1].", "unsupported_figure"),
        ("婚假規定在哪？", "依第十二條，婚假八日。[2]", "依第十三條，婚假八日。[2]", "unsupported_figure"),
        ("What is the phone allowance?", "It is £30 per month [1].", "It is £30 per week [1].", "misplaced_figure"),
        ("When must I claim expenses?", "In 10 working days [1].", "In 10 calendar days [1].", "misplaced_figure"),
        ("婚假有幾天？", "婚假有 8 天。[2]", "婚假有 6 天。[2]", "misplaced_figure"),
        ("What may a Tainan hotel cost?", "NT$2,400 [3].", "NT$3,500 [3].", "misplaced_figure"),
        ("What do I get for meals in Taipei?", "NT$600 [3].", "NT$3,500 [3].", "misplaced_figure"),
        (
            "試用期能遠距嗎？",
            "不行，試用期間不能申請遠距工作。[2]",
            "試用期間可以申請遠距工作。[2]",
            "unsupported_claim",
        ),
        ("事假有薪水吗？", "请事假期间不发工资。[2]", "请事假期间工资照发。[2]", "unsupported_claim"),
        ("出國進修找誰核准？", "出國進修要由總經理核准。[2]", "出國進修要由人資主管核准。[2]", "unsupported_claim"),
        (
            "Can I take a pool car home?",
            "Yes, if your next trip starts before seven [4].",
            "Yes, you may take a pool car home [4].",
            "unsupported_claim",
        ),
        ("婚假有幾天？", "婚假八日。[2] 如有疑問請洽人資。", "婚假八日，但配偶須為本國籍。[2]", "unsupported_claim"),
        ("What is overtime paid at?", "1.5 times [5].", "Time and a quarter [5].", "unsupported_figure"),
        ("How much leave do carers get?", "4 days a year [5].", "4 weeks a year [5].", "unsupported_figure"),
        ("小型機車月租多少？", "小型機車月租 150 元。[9]", "小型機車月租 450 元。[9]", "misplaced_figure"),
        ("門禁表單是哪一張？", "是 GA-017，請填寫。[10]", "是 GA-071，請填寫。[10]", "unsupported_figure"),
        ("能申請假日通行證嗎？", "到職一年後可以申請。[10]", "同仁都可以申請假日通行證。[10]", "unsupported_claim"),
        ("臨時通行證找誰拿？", "臨時通行證由警衛核發。[10]", "臨時通行證由櫃檯核發。[10]", "unsupported_claim"),
        ("When are meal tickets given out?", "At midday [10].", "At midnight [10].", "unsupported_figure"),
        ("How fast may vans go in the yard?", "10 mph [11].", "20 mph [11].", "misplaced_figure"),
        ("How fast may vans go in the yard?", "10 mph [11].", "10 km/h [11].", "unsupported_figure"),
        ("What does cycling earn?", "£0.18 a mile [11].", "£18 a mile [11].", "unsupported_figure"),
        (
            "Who signs for weekend access?",
            "The site manager signs for it [11].",
            "Your supervisor signs for it [11].",
            "unsupported_claim",
        ),
        (
            "Do I get a locker?",
            "After probation you get a locker with two keys [11].",
            "You get a locker with two keys [11].",
            "unsupported_claim",
        ),
        ("哪一步要拍照？", "第 3 步要拍照存證。[12]", "第 2 步要拍照存證。[12]", "misplaced_figure"),
        ("盤點何時做？", "在 28 日盤點。[12]", "在 27 日盤點。[12]", "unsupported_figure"),
        ("請四天假找誰？", "由經理核准。[7]", "由課長核准。[7]", "wrong_bracket"),
        ("要沖水多久？", "沖水 15 分鐘。[8]", "沖水 15 秒。[8]", "unsupported_figure"),
        ("停車位多少錢？", "每月 300 元。[6]", "每年 300 元。[6]", "misplaced_figure"),
        ("有輪班津貼嗎？", "直接人員可以領，每月 900 元。[6]", "有的，輪班津貼每月 900 元。[6]", "unsupported_claim"),
        (
            "旅遊補助多少？",
            "旅遊補助每年 5,000 元。[6]",
            "正職且已婚的員工旅遊補助每年 5,000 元。[6]",
            "unsupported_claim",
        ),
        (
            "Is there a phone allowance?",
            "Yes, £30 a month [1].",
            "A lost phone is replaced for free [1].",
            "unsupported_claim",
        ),
        (
            "Do I get 45 days of sick leave a year?",
            "No, sick leave is 30 days a year [13].",
            "Yes, you get 45 days of sick leave a year [13].",
            "unsupported_figure",
        ),
        ("年資 2 年，特休是 14 天嗎？", "不是，您有 10 天。[16]", "是的，您有 14 天特休。[16]", "unsupported_figure"),
        (
            "What happens to unused sick leave?",
            "Sorry, sick leave may not be carried over [13].",
            "Don't worry, sick leave may be carried over [13].",
            "unsupported_claim",
        ),
        ("事假怎麼算？", "很抱歉，事假期間不給工資。[2]", "請放心，事假期間工資照給。[2]", "unsupported_claim"),
        ("Does sick leave carry over?", "No, it may not be carried over [13].", "Yes [13].", "unsupported_claim"),
        ("Can I carry over sick leave?", "No [13].", "Yes, you can [13].", "unsupported_claim"),
        ("試用期間可不可以申請遠距工作？", "不可以。[2]", "可以。[2]", "unsupported_claim"),
        (
            "Where do I send the note?",
            "Send it to nurse@example.com [13].",
            "Send it to leave@example.com [13].",
            "unsupported_claim",
        ),
        ("Which course is for the reach truck?", "It is TR-202 [15].", "It is TR-202 [14].", "unsupported_figure"),
    ],
)
def test_the_right_answer_passes_and_its_twin_does_not(encoders, question, right, wrong, code):
    assert checked(encoders, PASSAGES, right, question) == []
    assert checked(encoders, PASSAGES, wrong, question) == [code]


def test_the_calculator_cannot_launder_a_number(encoders):
    question = "What do 3 nights in a Taipei hotel come to?"
    assert checked(encoders, PASSAGES, "NT$10,500 [3].", question, expression="3500 * 3") == []
    assert checked(encoders, PASSAGES, "NT$12,000 [3].", question, expression="4000 * 3") == ["unsupported_figure"]


def test_a_figure_on_the_way_to_a_result_is_known(encoders):
    question, answer = "I worked 46 hours at £10. What is the overtime?", "Your 6 extra hours come to £90 [5]."
    assert checked(encoders, PASSAGES, answer, question, expression="(46 - 40) * 10 * 1.5") == []


@pytest.mark.parametrize("weekday", ["Monday", "Tuesday", "Wednesday", "Thursday", "Saturday", "Sunday"])
def test_no_weekday_is_right_for_being_todays(encoders, weekday):
    passages = {"Shop": "Deliveries come on Fridays."}
    assert checked(encoders, passages, f"On {weekday}s [1].", "When do deliveries come?") == ["unsupported_figure"]


def test_a_range_of_weekdays_bears_out_each(encoders):
    passages = {"Shop": "The stores hatch opens Tue-Sat."}
    for day, faults in (("Saturday", []), ("Thursday", []), ("Monday", ["unsupported_figure"])):
        assert checked(encoders, passages, f"On {day} [1].", "When can I collect boots?") == faults


def test_a_calculated_date_has_a_weekday(encoders):
    for weekday, faults in (("Wednesday", []), ("Saturday", ["unsupported_figure"])):
        answer, question = f"By {weekday}, April 1, 2026 [1].", "I spent it on 2026-03-22. By when must I claim?"
        assert checked(encoders, PASSAGES, answer, question, expression="add_days(2026-03-22, 10)") == faults


@pytest.mark.parametrize(("expression", "days"), [("1 * 12", 12), ("2 * 12", 24), ("2 * 7", 14)])
def test_factors_alone_make_no_figure(encoders, expression, days):
    answer, question = f"You get {days} days of sick leave a year [13].", "How many days of sick leave do I get?"
    assert checked(encoders, PASSAGES, answer, question, expression=expression) == ["unsupported_figure"]
