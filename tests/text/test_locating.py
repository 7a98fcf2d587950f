from sopdesk.text.locating import places_of


def test_a_whole_line_wins_over_the_end_of_another():
    assert places_of("主管津貼 2,400 元。", "非主管津貼 2,400 元。\n主管津貼 2,400 元。") == [(15, 28)]


def test_the_line_above_tells_equal_lines_apart():
    text = "1 year or more:\nNotice is 20 days.\n3 years or more:\nNotice is 20 days."
    assert len(places_of("Notice is 20 days.", text)) == 2
    [place] = places_of("Notice is 20 days.", text, "> 3 years or more:\n> Notice is 20 days. [1]")
    assert place.end == len(text)
