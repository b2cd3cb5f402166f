"""A reader behind a retriever: several passages, one score that ranks them, and knowing when to abstain."""

import json
import shutil

import pytest

import trainer
from tests.tiny import toy
from trainer.errors import TrainerError
from trainer.model.folder import write_record

QUESTION = "where is the lamp?"
RIGHT = "sheep graze the lamp is in the attic green fields slowly today"
WRONG = [
    "sheep graze slowly the lamp is in the fields green fields today",
    "the lamp is in the fields today green sheep graze fields",
]


@pytest.fixture(scope="module")
def reader(abstaining_model):
    return trainer.Reader(abstaining_model)


@pytest.mark.parametrize("place", range(3))
def test_the_answer_says_which_passage_it_came_from(reader, place):
    passages = [*WRONG[:place], RIGHT, *WRONG[place:]]
    answer = reader.answer(QUESTION, passages)
    assert (answer.text, answer.passage) == ("attic", place)
    assert passages[place][answer.start : answer.end] == "attic"
    one_by_one = [reader.answer(QUESTION, passage) for passage in passages]
    assert max(one_by_one, key=lambda each: each.score).text == "attic"


@pytest.mark.parametrize("passages", [WRONG, [], "", [""]])
def test_an_abstention_is_empty_and_scores_nothing(reader, passages):
    assert reader.answer(QUESTION, passages) == trainer.Answer("", 0, 0, 0.0, None)


def test_a_reader_that_must_answer_still_ranks_passages(abstaining_model):
    reader = trainer.Reader(abstaining_model, no_answer="never")
    right, wrong = reader.answer(QUESTION, RIGHT), reader.answer(QUESTION, WRONG)
    assert wrong.text
    assert 0 < wrong.score < 0.5 < right.score < 1


def test_lists_and_texts_can_be_mixed_and_may_be_lazy(reader):
    pairs = iter([(QUESTION, iter([*WRONG, RIGHT])), (QUESTION, []), (QUESTION, RIGHT)])
    assert [answer.passage for answer in reader.answer_all(pairs)] == [2, None, 0]


@pytest.mark.parametrize("decoder", ["likeliest", "consensus"])
def test_the_top_answers_are_distinct_and_best_first(abstaining_model, decoder):
    reader = trainer.Reader(abstaining_model, decoder=decoder)
    passages = [RIGHT, RIGHT, RIGHT.replace("attic", "tower")]
    top = reader.top(QUESTION, passages, 4)
    assert top[0] == reader.answer(QUESTION, passages)
    assert {answer.text for answer in top[:2]} == {"attic", "tower"}
    assert len({answer.text for answer in top}) == 4
    assert [answer.score for answer in top] == sorted((answer.score for answer in top), reverse=True)
    places = [(each.passage, at) for each in top for at in range(each.start, each.end)]
    assert len(places) == len(set(places))


@pytest.mark.parametrize("passages", [None, [{"text": RIGHT}], [RIGHT, 7]])
def test_anything_but_text_is_refused(reader, passages):
    with pytest.raises(TrainerError, match="strings, not"):
        reader.answer(QUESTION, passages)


def test_a_stored_setting_tidies_a_dictated_question(abstaining_model, tmp_path):
    def read_as(reader, question):
        return reader.windower.cut(question, "the lamp is in the attic")[0].ids.tolist()

    plain = trainer.Reader(abstaining_model)
    model = shutil.copytree(abstaining_model, tmp_path / "model")
    write_record(model / "reader.json", trainer.Reader(model, tidy=True).settings(None))
    written = read_as(plain, "Where is the lamp?")
    assert read_as(plain, "where is the lamp") != written
    assert read_as(trainer.Reader(model), "where is the lamp ") == written
    assert read_as(trainer.Reader(model), "Where is the lamp?") == written
    assert read_as(trainer.Reader(model, tidy=False), "where is the lamp") != written


def test_a_precision_target_picks_a_measured_threshold(abstaining_model, tmp_path):
    with pytest.raises(TrainerError, match="no measured precisions"):
        trainer.Reader(abstaining_model, precision_target=0.9)
    model = shutil.copytree(abstaining_model, tmp_path / "model")
    stored = json.loads((model / "reader.json").read_text()) | {
        "precisions": [[0.5, 9], [0.8, 1], [0.95, -4]]
    }
    (model / "reader.json").write_text(json.dumps(stored))
    assert trainer.Reader(model, precision_target=0.9).no_answer_threshold == -4
    with pytest.raises(TrainerError, match=r"0\.95 at most"):
        trainer.Reader(model, precision_target=0.99)
    with pytest.raises(TrainerError, match="either"):
        trainer.Reader(model, precision_target=0.9, no_answer="never")


def test_a_model_with_no_stored_threshold_may_abstain_on_data_that_needs_it(abstaining_model, tmp_path):
    model = shutil.copytree(abstaining_model, tmp_path / "model")
    (model / "reader.json").unlink()
    assert trainer.evaluate(toy(40, 5, unanswerable=0.5), model=model).by_kind["unanswerable"]["f1"] > 90
    assert trainer.Reader(model).answer(QUESTION, WRONG).text
