"""Sizes are counted by the real embedder's tokenizer."""

from itertools import pairwise

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sopdesk.ingest.chunking import Chunker
from sopdesk.parsing.blocks import Heading, Paragraph, Reading, Table
from sopdesk.parsing.document import SECTION_CHARACTERS, structure
from sopdesk.text.fold import tidy
from sopdesk.text.sections import TABLE_RULE, Section, line_spans

STARTS = [
    "",
    "",
    "",
    "第三章 ",
    "第 38 條 ",
    "第一條",
    "4 ",
    "4.1 ",
    "4.2 ",
    "一、",
    "二、",
    "1. ",
    "附件一 ",
    "| ",
    "- ",
]
WORDS = [
    "特別休假",
    "未滿一年",
    "三年以上",
    "。",
    "，",
    "：",
    "；",
    " leave",
    " 3,500",
    ". ",
    "|",
    "| --- |",
    "😀",
    "ﷺ",
    "x",
]
words = st.lists(st.sampled_from(WORDS), max_size=12).map("".join)
texts = st.builds(
    lambda start, some, times: start + some * times, st.sampled_from(STARTS), words, st.sampled_from([1, 1, 1, 8, 200])
)
tables = st.integers(1, 4).flatmap(
    lambda width: st.lists(st.tuples(*[words | texts] * width), min_size=1, max_size=4).map(tuple).map(Table)
)
blocks = st.lists(st.builds(Paragraph, texts) | st.builds(Heading, texts, st.integers(1, 4)) | tables, max_size=8)
documents = blocks.map(lambda some: (*some, Paragraph("The end.")))


def seeded(examples):
    return settings(derandomize=True, deadline=None, max_examples=examples, suppress_health_check=list(HealthCheck))


@pytest.fixture(scope="module")
def embedder(encoders):
    return encoders.embedder


def chunker(embedder, size=80, overlap=16):
    return Chunker(embedder.count_tokens, embedder.max_tokens, size, overlap)


def unspaced(text):
    return "".join(tidy(text).replace("\\|", "|").split())


@seeded(150)
@given(documents)
def test_structure_loses_no_text(blocks):
    document = structure(Reading(blocks), "a.txt")
    bodies = unspaced("".join(section.text for section in document.sections))
    headings = {unspaced(heading) for section in document.sections for heading in section.headings}
    for block in blocks:
        for text in [cell for row in block.rows for cell in row] if isinstance(block, Table) else [block.text]:
            assert unspaced(text) in bodies or unspaced(text) in headings
    for section in document.sections:
        assert section.tables or len(section.text) <= SECTION_CHARACTERS
        assert all(line in document.markdown for line in section.text.splitlines())


@seeded(60)
@given(blocks=documents, size=st.sampled_from([16, 80, 1000]), overlap=st.sampled_from([0, 8, 40]))
def test_chunks_cover_their_section_and_never_pass_the_limit(embedder, blocks, size, overlap):
    document = structure(Reading(blocks), "a.txt")
    for section in document.sections:
        windows = chunker(embedder, size, overlap).windows(document.title, section)
        assert max(embedder.count_tokens([window.text for window in windows]), default=0) <= embedder.max_tokens
        assert all(window.text.endswith(window.span.of(section.text)) for window in windows)
        covered = {offset for window in windows for offset in range(*window.span)}
        repeated = {
            table.header for table in section.tables if any(table.header.of(section.text) in w.text for w in windows)
        }
        for line in line_spans(section.text):
            if line not in repeated and not TABLE_RULE.fullmatch(line.of(section.text)):
                assert all(offset in covered or section.text[offset] == " " for offset in range(*line))


@pytest.mark.parametrize("overlap", [0, 16])
def test_chunks_are_whole_sentences_that_overlap_as_asked(embedder, overlap):
    section = Section(("請假辦法", "病假"), "".join(f"第{n}類同仁每年給假{n}日。" for n in range(40)))
    windows = chunker(embedder, 50, overlap).windows("請假辦法", section)
    own = [window.span.of(section.text) for window in windows]
    assert [window.text for window in windows] == [f"請假辦法 > 病假\n{text}" for text in own]
    assert all(text.startswith("第") and text.endswith("。") for text in own)
    assert max(embedder.count_tokens(own)) <= 50
    shared = embedder.count_tokens([section.text[b.span.start : a.span.end] for a, b in pairwise(windows)])
    assert bool(overlap) <= min(shared) <= max(shared) <= overlap


def test_a_table_is_chunked_by_whole_rows_under_its_header(embedder):
    rows = [(f"grade {n}", "Taipei", f"{n},500") for n in range(400)]
    document = structure(Reading((Table((("Grade", "City", "Cap"), *rows)),)), "Hotels.csv")
    windows = [window for section in document.sections for window in chunker(embedder).windows("Hotels", section)]
    assert len(document.sections) > 1
    assert all(window.text.startswith("Hotels\n| Grade | City | Cap |\n") for window in windows)
    assert [line for w in windows for line in w.text.splitlines()[2:]] == [f"| {' | '.join(row)} |" for row in rows]
