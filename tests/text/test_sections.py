from sopdesk.text.sections import Section, Span

TEXT = "Caps:\n| Grade | Cap |\n| --- | --- |\n| 4 | 3,000 |\n| 5 | 3,500 |\n| City |\n| --- |\n| Taipei |\nThe end."


def span_of(text):
    return Span(TEXT.index(text), TEXT.index(text) + len(text))


def test_a_row_is_excerpted_under_its_own_header():
    section = Section((), TEXT)
    assert section.excerpt(span_of("| 5 | 3,500 |")) == "| Grade | Cap |\n| --- | --- |\n| 5 | 3,500 |"
    assert section.excerpt(span_of("| Taipei |")) == "| City |\n| --- |\n| Taipei |"
    assert section.excerpt(span_of("The end.")) == "The end."


def test_pages():
    section = Section((), TEXT, ((0, 3), (10, 4)))
    assert [section.page_at(offset) for offset in (0, 9, 10, 50)] == [3, 3, 4, 4]
    assert Section((), TEXT).page_at(0) is None


def test_the_title_stands_once_before_the_headings():
    assert (
        Section(("Leave", "Sick"), "").context("Leave") == Section(("Sick",), "").context("Leave") == ("Leave", "Sick")
    )
