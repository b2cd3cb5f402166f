from pathlib import Path

from trainer.data import copies
from trainer.data.copies import with_wrong_passages
from trainer.data.loading import load

HELPDESK = Path(__file__).parents[3] / "datasets" / "helpdesk"


def test_wrong_passages_lack_the_answer(monkeypatch):
    monkeypatch.setattr(copies, "_MOST_LENDERS", 30)
    questions = load(HELPDESK / "test.csv")
    listed = with_wrong_passages(questions, most=20, beside=load(HELPDESK / "train.csv"))
    assert [q.id for q in listed] == [q.id for q in questions]
    searched = [q for q in listed if q.passages[1:]]
    assert len(searched) > 15
    assert {q.id for q in searched} <= {q.id for q in questions.sample(20)}
    for question in searched:
        own, *others = question.passages
        assert own == question.context
        assert len(set(others)) == len(others) <= 3
        assert not any(question.golds[0] in other for other in others)
