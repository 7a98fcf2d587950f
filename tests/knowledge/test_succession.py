"""Documents that end, take over from one another, and change."""

from datetime import UTC, date, datetime

import pytest

from sopdesk import Upload
from sopdesk.errors import ConflictError, InvalidInputError
from tests.support.documents import found, groups, stored, write
from tests.support.stores import on_every_store

pytestmark = on_every_store

OLD, NEW = Upload("2020.txt", b"Leave is 7 days."), Upload("2090.txt", b"Leave is 10 days.")


def days(desk, *on):
    return [[int(text.split()[2]) for text in found(desk, "leave", as_of=day)] for day in on]


def test_an_expired_document_answers_only_for_earlier_days(desk):
    desk.ingest(OLD)
    desk.documents.expire("2020.txt", on="2024-01-01")
    assert days(desk, "2023-12-31", "2024-01-01", None) == [[7], [], []]
    [changed] = desk.ingest(Upload("2020.txt", b"Leave is 8 days.")).files
    assert ("doc reinstate" in changed.warnings[0], days(desk, None)) == (True, [[]])
    desk.documents.reinstate("2020.txt")
    assert days(desk, "2024-01-01", None) == [[7], [8]]


def test_a_successor_takes_over_on_its_day_with_the_same_readers(desk, tmp_path):
    folder = write(tmp_path / "docs", {OLD.name: OLD.data, "pay.txt": "Payday is Friday."})
    desk.ingest(folder)
    desk.documents.set_groups(OLD.name, ["hr"])
    write(folder, {NEW.name: NEW.data})
    desk.ingest(folder / NEW.name, supersedes=OLD.name, effective_from="2090-01-01")
    (folder / OLD.name).unlink()
    desk.ingest(folder, prune=True)
    assert days(desk, None, "2089-12-31", "2090-01-01") == [[7], [7], [10]]
    assert groups(desk)[NEW.name] == ["hr"]
    assert desk.documents.get(OLD.name).superseded_by == desk.documents.get(NEW.name).document_id
    [citation] = desk.ask("How many days is leave?", as_of="2090-06-01").citations
    assert (citation.document, citation.effective_from) == (NEW.name, date(2090, 1, 1))


@pytest.mark.parametrize("by_ingest", [False, True])
def test_two_that_went_in_together_never_answer_together_afterwards(desk, by_ingest):
    desk.ingest([OLD, NEW])
    desk.ingest(NEW, supersedes=OLD.name) if by_ingest else desk.documents.supersede(OLD.name, NEW.name)
    assert days(desk, "2020-01-01", None) == [[7], [10]]


def test_a_succession_that_cannot_be_changes_nothing(desk):
    desk.ingest([OLD, NEW])
    desk.documents.supersede(OLD.name, NEW.name, on="2024-01-01")
    for old, new in ((OLD.name, OLD.name), (NEW.name, OLD.name)):
        with pytest.raises(ConflictError):
            desk.documents.supersede(old, new)
    with pytest.raises(InvalidInputError, match="one file"):
        desk.ingest([Upload("a.txt", b"A rule."), Upload("b.txt", b"A rule.")], supersedes=NEW.name)
    assert desk.ingest(Upload("empty.txt", b""), supersedes=NEW.name).failures
    assert (stored(desk), days(desk, None)) == ([OLD.name, NEW.name], [[10]])


def test_history_shows_the_changed_lines_and_a_mistaken_edition_can_go(desk):
    rules = "# 請假辦法\n\n## 第 1 條 婚假\n\n婚假{}日。\n\n工資照給。\n\n## 第 2 條 事假\n\n事假十四日。\n"
    desk.ingest(Upload("假.md", rules.format("八").encode()))
    desk.ingest(
        Upload("假.md", f"{rules.format('十')}\n## 第 3 條 病假\n\n病假三十日。".encode()), effective_from="2020-01-01"
    )
    first, second = desk.documents.history("假.md").items
    assert first.changes is None
    assert [(change.section.rpartition(" > ")[2], change.removed, change.added) for change in second.changes] == [
        ("第 1 條 婚假", ["婚假八日。"], ["婚假十日。"]),
        ("第 3 條 病假", [], ["第 3 條 病假", "病假三十日。"]),
    ]
    assert desk.documents.original("假.md", edition=1) == rules.format("八").encode()
    desk.documents.delete("假.md", edition=2)
    assert "八日" in found(desk, "婚假")[0]
    with pytest.raises(ConflictError, match="only edition"):
        desk.documents.delete("假.md", edition=1)


def test_an_edition_takes_over_at_midnight_in_the_configured_zone(make_desk, monkeypatch):
    class NewYearInTaipei(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime(2089, 12, 31, 16, 30, tzinfo=UTC).astimezone(zone)

    monkeypatch.setattr("sopdesk.settings.datetime", NewYearInTaipei)
    taipei, london = make_desk(time_zone="Asia/Taipei"), make_desk(time_zone="Europe/London")
    taipei.ingest(OLD)
    taipei.ingest(Upload(OLD.name, NEW.data), effective_from="2090-01-01")
    assert (days(taipei, None), days(london, None)) == ([[10]], [[7]])
