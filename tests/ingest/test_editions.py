from datetime import date, timedelta

import pytest

from sopdesk import Upload
from sopdesk.errors import EmbedderMismatchError
from tests.support.documents import found, statuses
from tests.support.stores import on_every_store

pytestmark = on_every_store


def ingest(desk, days, effective_from=None):
    report = desk.ingest(Upload("leave.txt", f"Leave is {days} days.".encode()), effective_from=effective_from)
    return statuses(report)["leave.txt"]


def days(desk, as_of=None):
    return [int(text.split()[2]) for text in found(desk, "leave", as_of=as_of)]


def test_each_edition_holds_from_its_date_up_to_the_next(desk):
    ingest(desk, 7)
    ingest(desk, 14, "2024-01-01")
    ingest(desk, 11, "2022-01-01")
    assert ingest(desk, 10, "2022-01-01") == "updated"  # a correction
    on = ["1990-01-01", "2021-12-31", "2022-01-01", "2023-12-31", "2024-01-01", None]
    assert [days(desk, day) for day in on] == [[7], [7], [10], [10], [14], [14]]
    assert [edition.number for edition in desk.documents.get("leave.txt").editions] == [1, 3, 2]
    [passage] = desk.search("leave", rerank=False).passages
    assert (passage.edition, passage.effective_from) == (2, date(2024, 1, 1))


def test_a_change_with_no_date_holds_from_today(desk):
    ingest(desk, 7)
    ingest(desk, 10)
    assert (days(desk, desk.settings.today() - timedelta(2)), days(desk)) == ([7], [10])


def test_next_years_rules_do_not_take_over_early(desk):
    next_year = desk.settings.today() + timedelta(365)
    ingest(desk, 7)
    ingest(desk, 10, next_year)
    assert ingest(desk, 10) == "unchanged"
    assert (days(desk), days(desk, next_year)) == ([7], [10])
    assert desk.documents.get("leave.txt").text == "Leave is 7 days."


def test_new_chunk_settings_read_a_file_again_without_a_new_edition(make_desk):
    ingest(make_desk(), 7)
    finer = make_desk(chunk_tokens=40)
    assert ingest(finer, 7) == "updated"
    assert [edition.effective_from for edition in finer.documents.get("leave.txt").editions] == [None]
    coarser = make_desk(chunk_tokens=90)
    coarser.knowledge_bases.reindex("default")
    assert ingest(coarser, 7) == "unchanged"


def test_another_embedder_is_refused_until_the_knowledge_base_is_reindexed(make_desk):
    old, new = make_desk(), make_desk(embedder="intfloat/e5-small-v2")
    ingest(old, 7)
    ingest(old, 10, "2024-01-01")
    for use in (lambda: new.search("leave"), lambda: ingest(new, 14)):
        with pytest.raises(EmbedderMismatchError, match=r"granite.*e5-small-v2.*sopdesk kb reindex default"):
            use()

    def interrupt(progress):
        if progress.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        new.knowledge_bases.reindex("default", on_progress=interrupt)
    assert (days(old, "2020-01-01"), days(old)) == ([7], [10])

    assert new.knowledge_bases.reindex("default").embedder == "intfloat/e5-small-v2"
    assert new.search("time off", mode="semantic", rerank=False).passages[0].text == "Leave is 10 days."
    assert days(new, "2020-01-01") == [7]

    # A server that is already running answers on until a document changes, but no new one starts on the old embedder.
    assert old.search("time off", mode="semantic", rerank=False).passages[0].text == "Leave is 10 days."
    for use in (lambda: make_desk().search("leave"), lambda: ingest(old, 14)):
        with pytest.raises(EmbedderMismatchError, match="restart"):
            use()
    ingest(new, 14)
    with pytest.raises(EmbedderMismatchError):
        old.search("leave")
