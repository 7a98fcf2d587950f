"""In any order of everyday changes, nobody gains access unasked, and no text is lost but by erasure."""

import shutil
from contextlib import suppress
from itertools import count

from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from sopdesk import Upload
from sopdesk.errors import ConflictError
from tests.support.documents import as_user, write

READERS = ("hr", "staff", "guest")  # each is in the group of that name
names = st.sampled_from(["pay.txt", "pay 2027.txt", "leave.txt"])
some_groups = st.sampled_from([["hr"], ["staff"], ["hr", "staff"], []])
given_groups = st.none() | st.none() | some_groups
days = st.sampled_from([None, "2024-01-01", "2090-01-01"])
picks = st.integers(0, 5)


class Changes(RuleBasedStateMachine):
    """Each upload has a text of its own, unless it repeats one. `allowed` holds who was ever asked to read each."""

    def __init__(self, desk, folder):
        super().__init__()
        self.desk, self.folder, self.numbers = desk, folder, count()
        self.readers = {name: as_user(desk, name, groups=[name]) for name in READERS}
        self.allowed, self.texts = {}, {}  # by document id
        self.latest = {}  # by name

    def teardown(self):
        self.desk.close()
        shutil.rmtree(self.folder)

    def has_documents(self):
        return bool(self.texts)

    def document(self, pick):
        return self.desk.documents.get([*self.texts][pick % len(self.texts)])

    def text_for(self, name, is_new):
        if is_new or name not in self.latest:
            self.latest[name] = f"Rule {next(self.numbers)}.".encode()
        return self.latest[name]

    def took_in(self, file, data, groups, like=()):
        if file.status == "failed":
            return
        id_ = file.document_id
        self.texts.setdefault(id_, set()).add(data)
        if groups is not None:
            self.allowed[id_] = set(groups or READERS)
        elif id_ not in self.allowed:
            self.allowed[id_] = set(READERS).intersection(*like)

    def editions_of(self, name):
        """The readers of the limited documents that one of this name would be a new edition of."""
        alike = [each for each in self.desk.documents.list().items if each.groups and each.document == name]
        return [each.groups for each in alike]

    @rule(name=names, is_new=st.booleans(), groups=given_groups, day=days)
    def upload(self, name, is_new, groups, day):
        data, like = self.text_for(name, is_new), self.editions_of(name)
        [file] = self.desk.ingest(Upload(name, data), groups=groups, effective_from=day).files
        self.took_in(file, data, groups, like)

    @rule(year=st.sampled_from([2026, 2027]), name=names, is_new=st.booleans(), groups=given_groups, day=days)
    def ingest(self, year, name, is_new, groups, day):
        data, like = self.text_for(name, is_new), self.editions_of(name)
        folder = write(self.folder / f"Policies {year}", {name: data})
        [file] = self.desk.ingest(folder / name, groups=groups, effective_from=day).files
        self.took_in(file, data, groups, like)

    @precondition(has_documents)
    @rule(pick=picks, groups=some_groups)
    def narrow(self, pick, groups):
        changed = self.desk.documents.set_groups(self.document(pick).document_id, groups)
        self.allowed[changed.document_id] = set(groups or READERS)

    @precondition(has_documents)
    @rule(pick=picks, name=names, day=days)
    def supersede(self, pick, name, day):
        old, data = self.document(pick), self.text_for(name, True)
        with suppress(ConflictError):
            [file] = self.desk.ingest(Upload(name, data), supersedes=old.document_id, effective_from=day).files
            self.took_in(file, data, None, [old.groups or READERS])

    @precondition(has_documents)
    @rule(pick=picks)
    def delete(self, pick):
        gone = self.desk.documents.delete(self.document(pick).document_id).document_id
        del self.texts[gone], self.allowed[gone]
        assert gone not in [each.superseded_by for each in self.desk.documents.list().items]

    @precondition(has_documents)
    @rule(pick=picks, redo=st.booleans())
    def undo(self, pick, redo):
        id_ = self.document(pick).document_id
        with suppress(ConflictError):
            if self.desk.documents.undo(id_, redo=redo).warnings:  # it gave the text back to those it was for
                self.allowed[id_] |= set(self.desk.documents.get(id_).groups)

    @invariant()
    def nobody_reads_unasked(self):
        for name, reader in self.readers.items():
            listed = {each.document_id for each in reader.documents.list().items}
            assert all(name in self.allowed[id_] for id_ in listed), name
            found = reader.search("rule", mode="keyword", rerank=False, top_k=50).passages
            assert {passage.document_id for passage in found} <= listed

    @invariant()
    def every_text_is_an_edition_or_is_kept(self):
        with self.desk._database.reading() as connection:
            rows = connection.exec_driver_sql(
                "SELECT document_id, original FROM editions JOIN edition_contents ON id = edition_id "
                "UNION SELECT document_id, original FROM kept_texts"
            )
            assert {*map(tuple, rows)} == {(id_, text) for id_, texts in self.texts.items() for text in texts}


def test_any_order_of_changes(open_desk, tmp_path):
    open_desk(tmp_path / "empty").close()
    runs = count()

    @seed(15)
    def machine():
        folder = tmp_path / f"run-{next(runs)}"
        return Changes(open_desk(shutil.copytree(tmp_path / "empty", folder / "home")), folder)

    run_state_machine_as_test(machine, settings=settings(max_examples=6, stateful_step_count=20, database=None))
