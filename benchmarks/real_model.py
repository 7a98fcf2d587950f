"""A real small model against quoting alone, on the same questions about the three made-up handbooks.

    make benchmark-model

It converts granite-3.3-2b-instruct and serves it with llama.cpp, unless SOPDESK_MODEL names another model.
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path

from sopdesk import Answer, Desk
from sopdesk.agent.checks.statements import opens_with_a_gap
from sopdesk.answering.answers import FAULTS
from sopdesk.answering.drafts import Draft
from sopdesk.answering.phrases import phrases_for
from sopdesk.evaluation.questions import Question, read_questions
from sopdesk.evaluation.scoring import shows_evidence
from sopdesk.settings import load_settings
from sopdesk.text.language import language_of
from tests.llama.converting import convert
from tests.llama.server import llama_server

CORPORA = Path(__file__).with_name("corpora")
MODEL = "ibm-granite/granite-3.3-2b-instruct"


def chosen(file: Path, count: int, offset: int = 0) -> list[Question]:
    """Evenly spaced, and a quarter of them unanswerable."""
    alone = [each for each in read_questions(file) if not each.earlier]
    groups = [[each for each in alone if bool(each.evidence) == has_one] for has_one in (True, False)]
    counts = count - count // 4, count // 4
    return [
        some[(at * len(some) // n + offset) % len(some)]
        for some, n in zip(groups, counts, strict=True)
        for at in range(n)
    ]


def judged(question: Question, answer: Answer) -> dict[str, bool]:
    """Right is as in `sopdesk eval`: the citations show the evidence, or with none, the answer is not sure.

    An answer that cites the evidence, yet says that the documents do not tell, is not right. One that is sure must
    cite the evidence itself, or it is sure and wrong, even if search's quotes below it show the evidence.
    """
    codes = {warning.code for warning in answer.warnings}
    shows = shows_evidence(question, [citation.quote for citation in answer.citations])
    above = answer.answer.partition(phrases_for(question.question).found_anyway)[0]
    shows_itself = shows_evidence(question, [each.quote for each in answer.citations if f"[{each.n}]" in above])
    own_words = answer.answer.partition("\n\n")[0] if "\n> " in answer.answer else answer.answer
    denies = opens_with_a_gap(Draft(own_words.rpartition("\n\n")[2]))
    return {
        "right": shows and not denies if question.evidence else not answer.is_sure,
        "sure and wrong": answer.is_sure and not shows_itself,
        "sure and right": answer.is_sure and shows_itself,
        "withheld": "withheld" in codes,
        "uncited rule": answer.status == "answered" and not answer.citations,
        "wrong language": language_of(own_words) != language_of(question.question),
        **{f"withheld for {code}": code in codes for code in FAULTS},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--each", type=int, default=12, help="questions for each handbook")
    parser.add_argument("--offset", type=int, default=0, help="take each question so many places further on")
    parser.add_argument("--tools", action="store_true", help="offer it tools, in place of searching first")
    options, settings = parser.parse_args(), load_settings()
    totals, seconds = defaultdict(Counter), defaultdict(list)
    with ExitStack() as stack:
        scratch, model = Path(stack.enter_context(tempfile.TemporaryDirectory())), {}
        if not settings.model:
            if not (weights := settings.cache / "granite-3.3-2b-instruct.gguf").exists():
                convert(MODEL, weights, "Q4_0")
            url = stack.enter_context(llama_server(weights, "--log-disable"))
            model = {"model": "openai-compatible:granite", "model_url": f"{url}/v1", "context_tokens": 4096}
        patience = {"model_timeout": 900, "max_run_seconds": 3600, "max_output_tokens": 300}
        for folder in sorted(CORPORA.iterdir()):
            home = scratch / folder.name
            with (
                Desk(home, model="quoting") as alone,
                Desk(home, **model, **patience, retrieve_first=not options.tools) as desk,
            ):
                alone.ingest(folder / "docs")
                for question in chosen(folder / "questions.jsonl", options.each, options.offset):
                    for name, answerer in (("quoting", alone), ("model", desk)):
                        started, answer = time.monotonic(), answerer.ask(question.question)
                        seconds[name].append(time.monotonic() - started)
                        totals[name].update(holding := [k for k, holds in judged(question, answer).items() if holds])
                    print(
                        question.question, answer.answer, [each.quote for each in answer.citations], holding, sep="\n"
                    )
                    for each in desk.runs.get(answer.run_id).withheld:
                        print(f"Withheld: {each.draft}", *(fault.message for fault in each.faults), sep="\n- ")
                    print(flush=True)
    for name, counts in totals.items():
        print(f"{name}, of {len(seconds[name])}: {dict(counts)}; median {statistics.median(seconds[name]):.1f} s")


if __name__ == "__main__":
    main()
