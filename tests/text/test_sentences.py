import pytest

from sopdesk.text.sections import Span
from sopdesk.text.sentences import sentence_spans


@pytest.mark.parametrize(
    "sentences",
    [
        ["病假三十日。", "事假「不給薪。」", "可以嗎？"],
        ["Pay is 1.5 times the rate in the U.S. Virgin Islands.", "See form No. 7 first."],
        ["1. Apply early.", "Is it paid?", "Yes."],
        ["| 婚假。 | 八日。 |"],
    ],
)
def test_sentences(sentences):
    line = " ".join(sentences)
    assert [span.of(line) for span in sentence_spans(line, Span(0, len(line)))] == sentences
