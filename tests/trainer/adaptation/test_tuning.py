from tests.tiny import toy
from trainer.adaptation.tuning import tune
from trainer.data.loading import load
from trainer.model.decoding import Candidate
from trainer.scoring.readings import Found, Readings


def test_a_few_questions_with_wrong_passages_do_not_set_the_threshold_for_all():
    questions = load(toy(40, 2))
    found = [Found([Candidate(q.golds[0], 0, 1, 9.0 - number, 0.0)], 0) for number, q in enumerate(questions)]
    found[0].candidates.append(Candidate("wrong", 0, 1, 8.5, 0.0))
    _, tuned = tune({"likeliest": Readings(questions, found)})
    assert tuned.scores_alone().answered.all()
