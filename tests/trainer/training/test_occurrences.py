import pytest

import trainer
from tests.tiny import table, toy
from trainer.data.loading import load
from trainer.errors import TrainerError
from trainer.training.loop import Loop
from trainer.training.occurrences import likeliest_occurrences, with_spans

FILLER = "sheep graze today " * 60
# The same word stands in the first window, inside another word, and where it answers the question.
TEXT = f"Fields {FILLER}cornfields {FILLER}the lamp is in the fields"
FIRST, LAST = (0, 6), (len(TEXT) - 6, len(TEXT))


def labelled(*spans, name="a"):
    answers = {"text": [TEXT[start:end] for start, end in spans], "answer_start": [s for s, _ in spans]}
    return {"id": name, "context": TEXT, "question": "where is the lamp?", "answers": answers}


class Preferring:
    """A reader whose logits are highest for the tokens nearest to one character."""

    def __init__(self, model, character):
        self.reader, self.character = trainer.Reader(model), character

    def logits(self, pairs):
        for context, windows in self.reader.logits(pairs):
            for window, logits in windows:
                starts = window.passage.starts[window.first : window.stop]
                logits[:, len(window.head) :][:, : len(starts)] = -abs(starts - self.character)
            yield context, windows


def moved(model, character, *rows, deadline=None):
    given = load(table(*rows))
    questions = with_spans(given, likeliest_occurrences(given, Preferring(model, character), deadline))
    return [list(map(tuple, question.spans)) for question in questions]


def test_an_answer_moves_to_the_whole_word_that_the_reader_prefers(trained_model):
    assert moved(trained_model, 0, labelled(LAST)) == [[FIRST]]
    assert moved(trained_model, TEXT.index("cornfields") + 4, labelled(LAST)) == [[FIRST]]
    assert moved(trained_model, len(TEXT), labelled(FIRST)) == [[LAST]]


def test_other_answers_and_a_text_that_is_labelled_twice_stay(trained_model):
    lamp = (TEXT.index("lamp"), TEXT.index("lamp") + 4)
    rows = labelled(lamp, FIRST), labelled(FIRST, LAST, name="b"), labelled(name="c")
    assert moved(trained_model, len(TEXT), *rows) == [[lamp, LAST], [FIRST, LAST], []]


def test_questions_after_the_deadline_keep_their_offsets(trained_model):
    rows = labelled(FIRST), labelled(FIRST, name="b")
    assert moved(trained_model, len(TEXT), *rows, deadline=0) == [[LAST], [FIRST]]


def test_training_learns_the_moved_answer(trained_model, tmp_path, monkeypatch):
    taught, run = [], Loop.run
    monkeypatch.setattr(
        Loop, "run", lambda loop, s, *rest: taught.extend(s._questions) or run(loop, s, *rest)
    )
    for name, span in [("first", FIRST), ("last", LAST)]:
        options = {"model": trained_model, "out": tmp_path / name, "epochs": 1, "answers": "likeliest"}
        trainer.finetune(table(labelled(span)), toy(2), **options)
    assert taught[0].spans == taught[1].spans


def test_a_model_that_cannot_answer_is_not_asked_to_choose(trained_model, tmp_path):
    with pytest.raises(TrainerError, match="--answers every"):
        trainer.finetune(
            toy(2), toy(2, 1), model=trained_model, out=tmp_path, answers="likeliest", reinit_layers=1
        )
