"""Cutting a line into sentences, and those into smaller pieces."""

import re

from sopdesk.text.sections import Span, line_spans

_CLOSERS = "\"'”’」』）)"
# A full stop ends a sentence only after a word of some length: not after "1.", "U.S." or "No."
SENTENCE_END = re.compile(
    rf"[。！？]+[{_CLOSERS}]*|(?:(?<=[\w{_CLOSERS}%]{{3}})\.|(?<=\b[a-z]{{2}})\.|[!?])[{_CLOSERS}]*(?= [^a-z<])"
)
CLAUSE_END = re.compile(r"；|;(?= )")
PHRASE_END = re.compile(r"[，、：]|[,:|](?= )")
WORD_END = re.compile(r"(?= )")


def cut(text: str, span: Span, after: re.Pattern[str]) -> list[Span]:
    """The span in pieces that end at each match, without the spaces between them."""
    pieces, start = [], span.start
    for end in [*(match.end() for match in after.finditer(text, span.start, span.end)), span.end]:
        piece = text[start:end]
        if piece.strip():
            pieces.append(Span(end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return pieces


def sentence_spans(text: str, line: Span) -> list[Span]:
    """A table row stays whole."""
    return [line] if text.startswith("|", line.start) else cut(text, line, SENTENCE_END)


def sentences_of(text: str) -> list[str]:
    return [sentence.of(text) for line in line_spans(text) for sentence in sentence_spans(text, line)]
