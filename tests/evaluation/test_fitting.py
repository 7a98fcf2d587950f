import random

import pytest

from sopdesk.evaluation.fitting import Corpus, fit
from sopdesk.evaluation.questions import Question
from sopdesk.evaluation.rates import Trial, calibration, scores
from sopdesk.evaluation.regression import fit_choice, fit_odds
from sopdesk.evaluation.scoring import shows_evidence
from sopdesk.retrieval.weights import fitted, probability


def test_the_regressions_find_the_weights_that_made_the_data():
    chance = random.Random(0)
    values = [chance.gauss(0, 1) for _ in range(4000)]
    odds = fit_odds([({"bias": 1, "x": x}, chance.random() < probability(2 * x - 1)) for x in values])
    assert odds == pytest.approx({"bias": -1, "x": 2}, abs=0.2)

    pairs = [(x, chance.random() < probability(1.5 * x)) for x in values]
    choice = fit_choice([[({"x": x}, is_first), ({"x": 0}, not is_first)] for x, is_first in pairs])
    assert choice == pytest.approx({"x": 1.5}, abs=0.2)


def test_the_stored_weights_are_those_of_the_present_signals(make_handbook_desk):
    questions = [
        Question(id="1", question="婚假有幾天？", evidence=["八日"]),
        Question(id="2", question="健身房在哪裡？", evidence=[]),
        Question(id="3", kind="follow-up", earlier=["婚假有幾天？"], question="有薪水嗎？", evidence=["工資照給"]),
    ]
    corpora = [Corpus(make_handbook_desk()._searcher, questions) for _ in range(2)]
    again = fit(corpora, ["bitcoin price"]).model_dump()
    assert {step: set(its) for step, its in again.items()} == {step: set(its) for step, its in fitted()}


def test_the_rates_and_the_calibration():
    def trial(answerable, sure, shown, confidence):
        same = {"id": "", "kind": "", "question": "", "rank": None, "declined": False, "first": None, "milliseconds": 1}
        return Trial(**same, answerable=answerable, sure=sure, shown=shown, confidence=confidence)

    trials = [trial(1, 1, 1, 1), trial(1, 1, 0, 0.9), trial(1, 0, 1, 0.4), trial(0, 1, 0, 0.95), trial(0, 0, 0, 0.4)]
    rates = scores(trials)
    assert (rates.precision, rates.sure_and_right, rates.shown, rates.held_back) == (0.333, 0.333, 0.667, 0.5)
    assert [(band.answers, band.confidence, band.right) for band in calibration(trials)] == [
        (2, 0.4, 0.5),
        (3, 0.95, 0.333),
    ]


def test_a_procedure_is_shown_only_whole_and_in_order():
    question = Question(id="1", question="?", evidence=["ask"], steps="ask\nsign")
    shown = [shows_evidence(question, quotes) for quotes in (["1. Ask", "2. Sign"], ["Sign", "Ask"], ["Ask"])]
    assert shown == [True, False, False]
