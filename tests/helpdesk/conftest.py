import shutil

import pytest

from sopdesk import Upload
from tests.support.documents import as_user

HANDBOOK = """# Staff handbook

## 1. Marriage leave

Full-time staff get 8 days of paid marriage leave.

## 2. Sick leave

Sick leave is 30 days a year, at half pay.

## 3. Annual leave

| Service | Days |
| --- | --- |
| 1 to 3 years | 10 |
| 3 to 5 years | 14 |

## 4. Harassment

Report harassment to the grievance committee, which decides within two months.
"""
MARRIAGE, UNCOVERED = "How many days of marriage leave do I get?", "Is there a gym in the building?"


def upload(desk, text=HANDBOOK, name="handbook.md", **options):
    assert not desk.ingest(Upload(name, text.encode()), **options).failures


def passage_id(desk, words, **options):
    return next(each.passage_id for each in desk.search(words, **options).passages if words in each.text)


def verify(desk, question=MARRIAGE, answer="Eight days, all paid.", words="marriage leave", **options):
    return desk.verified_answers.create(question, answer, [passage_id(desk, words, **options)])


@pytest.fixture(scope="session")
def staff_home(open_desk, tmp_path_factory):
    home = tmp_path_factory.mktemp("staff")
    with open_desk(home) as desk:
        upload(desk)
    return home


@pytest.fixture
def open_company(make_desk, staff_home, tmp_path):
    shutil.copytree(staff_home, tmp_path / "home")
    return make_desk


@pytest.fixture
def desk(open_company):
    return open_company()


@pytest.fixture
def ann(desk):
    return as_user(desk, "ann")


@pytest.fixture
def hr(desk):
    return as_user(desk, "hr", "editor")
