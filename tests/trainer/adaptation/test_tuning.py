from statistics import NormalDist

import pytest

from tests.tiny import toy
from trainer.adaptation.tuning import never_mute, tune
from trainer.data.loading import load
from trainer.data.questions import SEARCHED, Questions
from trainer.model.decoding import Candidate
from trainer.scoring.readings import Found, Readings


def test_a_few_questions_with_wrong_passages_do_not_set_the_threshold_for_all():
    questions = load(toy(40, 2))
    found = [Found([Candidate(q.golds[0], 0, 1, 9.0 - number)], 0) for number, q in enumerate(questions)]
    found[0].candidates.append(Candidate("wrong", 0, 1, 8.5))
    _, tuned = tune({"likeliest": Readings(questions, found)})
    assert tuned.scores_alone().answered.all()


def test_wrong_passages_from_a_small_collection_give_a_stricter_rule():
    leads = [NormalDist(0, 3).inv_cdf((n + 0.5) / 40) for n in range(40)]

    def tuned(**meta):
        questions = Questions.spool(q.with_meta(**meta) for q in load(toy(40, 2)))
        found = [
            Found([Candidate(q.golds[0], 0, 1, 7 - leads[n]), Candidate("no", 0, 1, leads[n])], 0)
            for n, q in enumerate(questions)
        ]
        return tune({"likeliest": Readings(questions, found)})[1]

    given, large, small = tuned(), tuned(**{SEARCHED: 5000}), tuned(**{SEARCHED: 60})
    assert small.threshold < large.threshold == given.threshold
    assert small.calibration.chance(-given.threshold) < large.calibration.chance(-given.threshold)


def test_where_silence_scores_best_a_baseline_keeps_it_and_the_saved_reader_answers():
    questions = load(toy(40, 2))
    found = [Found([Candidate(q.golds[0], 0, 1, 1.0), Candidate("no", 0, 1, 2.0)], 0) for q in questions]
    _, tuned = tune({"likeliest": Readings(questions, found)})
    assert tuned.search().scores.f1 == 50
    assert never_mute(tuned).scores_alone().answered.all()


def test_a_model_with_a_narrow_range_of_leads_is_tuned_as_well_as_one_with_a_wide_range():
    def search_score(scale):
        questions = Questions.spool(q.with_meta(**{SEARCHED: 60}) for q in load(toy(40, 2)))
        found = [
            Found([Candidate(q.golds[0], 0, 1, scale * (70 + n)), Candidate("no", 0, 1, scale * (40 + n))], 0)
            for n, q in enumerate(questions)
        ]
        return tune({"likeliest": Readings(questions, found)})[1].search().scores.f1

    assert search_score(0.02) == pytest.approx(search_score(1))
    assert search_score(1) > 80


def test_wrong_passages_are_not_raised_past_the_most_tempting_one_that_was_seen():
    questions = Questions.spool(q.with_meta(**{SEARCHED: 60}) for q in load(toy(40, 2)))
    found = [
        Found([Candidate(q.golds[0], 0, 1, 21.0), Candidate("no", 0, 1, 20 - n**2 / 50)], 0)
        for n, q in enumerate(questions)
    ]
    assert tune({"likeliest": Readings(questions, found)})[1].scores_alone().answered.all()
