import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import augment
import trainer
from tests import tiny
from tests.tiny import row, table, toy
from tests.trainer.model.test_windows import gaps, peaked, windower, words
from trainer.data.loading import load
from trainer.errors import TrainerError
from trainer.options import TrainOptions
from trainer.training.sampling import Position, Sampler
from trainer.training.teacher_scores import TeacherScores


def label(data, model, out, **options):
    return trainer.label(data, model=model, out=out, **options).path


def first_step(data, **options):
    questions = load(data)
    sampler = Sampler(questions, np.zeros(len(questions), int), windower(), TrainOptions(**options), 1)
    return next(sampler.steps(Position())).examples


@pytest.mark.parametrize(("teacher", "student"), [("roberta", "bert"), ("bert", "roberta")])
@given(before=st.lists(words, max_size=30), answer=words, gap=gaps)
def test_scores_cross_to_another_tokenizer_on_the_same_characters(teacher, student, before, answer, gap):
    opening = "".join(word + gap for word in before)
    context, span = f"{opening}{answer}{gap}lamp", (len(opening), len(opening) + len(answer))
    taught = windower(teacher).cut("where?", context)
    tokens = taught[0].passage.tokens_of(*span)
    read = [peaked(window, *window.labels([tokens])[0]) for window in taught]
    if all(window.labels([tokens]) == ((0, 0),) for window in taught):
        return
    scores = TeacherScores.from_logits(context, read, answerable=1.0, temperature=1.0)
    for window in windower(student).cut("where?", context):
        target = scores.in_window(window)
        np.testing.assert_allclose(target.sum(axis=1), 1, atol=2e-3)
        first, last = window.passage.tokens_of(*span)
        for side, token in enumerate((first, last)):
            inside = window.first <= token < window.stop
            assert target[side].argmax() == (len(window.head) + token - window.first if inside else 0)


def test_a_student_learns_the_task_from_a_teacher_alone(trained_model, tmp_path):
    corpus = label(toy(200, 2, labelled=False), trained_model, tmp_path / "taught")
    assert set(pq.read_table(corpus / "data")["op"].to_pylist()) == {"model-labelled"}
    student = tiny.save_model(tmp_path / "student", "roberta")
    assert (
        trainer.baseline(corpus, toy(40, 1), model=student, out=tmp_path / "out", learning_rate=3e-3).f1 > 90
    )


def test_a_persons_answer_is_kept_and_weighs_as_much_as_the_teacher(trained_model, tmp_path):
    data = table(row("a", "sheep graze the lamp is in the attic today", "where is the lamp?", "sheep"))
    corpus = label(data, trained_model, tmp_path, temperature=1)
    (stored,) = load(corpus)
    assert (stored.golds, stored.op) == (["sheep"], "original")
    (example,) = first_step(corpus)
    sheep, attic = len(example.window.head) + np.array([0, 7])
    assert example.target[0, [sheep, attic]] == pytest.approx([0.5, 0.5], abs=0.05)


def test_a_teacher_that_abstains_teaches_no_answer(trained_model, tmp_path):
    corpus = label(toy(1, labelled=False), trained_model, tmp_path, no_answer=-100)
    (example,) = first_step(corpus)
    assert not next(iter(load(corpus))).spans
    assert example.target[:, 0] == pytest.approx(1)


def test_a_teacher_that_must_answer_does_not_overrule_an_unanswerable_label(trained_model, tmp_path):
    (example,) = first_step(label(toy(1, unanswerable=1), trained_model, tmp_path))
    assert example.target[:, 0] == pytest.approx(1)


def test_copies_of_model_labelled_rows_stay_marked_and_ignore_the_old_scores(trained_model, tmp_path):
    corpus = label(toy(4, labelled=False, filler=20), trained_model, tmp_path / "taught")
    augment.generate(corpus, tmp_path / "copies", ops=["rd"], n_aug=1)
    rows = list(load(tmp_path / "copies"))
    assert [(q.is_model_labelled, TeacherScores.of(q) is None) for q in rows] == [
        (True, False),
        (True, True),
    ] * 4


def test_model_labelled_rows_never_validate(trained_model, tmp_path):
    corpus = label(toy(6, 3, labelled=False), trained_model, tmp_path / "taught")
    options = {"model": trained_model, "out": tmp_path / "out", "epochs": 1}
    with pytest.raises(TrainerError, match="all model-labelled"):
        trainer.finetune(toy(8), corpus, **options)
    assert trainer.finetune(toy(8), [corpus, toy(5, 1)], **options).record["validation"]["count"] == 5
    assert "6 of these answers are model-labelled" in trainer.evaluate(corpus, model=trained_model).notes[0]


def test_every_answer_shares_the_target_where_asked():
    answers = {"text": ["attic", "tower"], "answer_start": [0, 9]}
    data = table(row("a", "attic in tower", "where?") | {"answers": answers})
    (first,), (every,) = first_step(data), first_step(data, answers="every")
    passage = slice(len(first.window.head), -1)
    assert first.target[:, passage].tolist() == [[1, 0, 0]] * 2
    assert every.target[:, passage].tolist() == [[0.5, 0, 0.5]] * 2


def test_filter_drops_a_failed_copy_unless_its_original_fails_too(trained_model, tmp_path):
    text = "sheep graze the lamp is in the attic today"
    rows = [
        row(name, f"{text} {ending}", "where is the lamp?", answer, op=op, source_id=source, passage_id="p")
        | {"labelled": answer is not None, "title": "T", "meta": '{"by":"me"}'}
        for name, source, op, answer, ending in [
            ("easy", "easy", "original", "attic", ""),
            ("sound", "easy", "sr", "attic", "green"),
            ("broken", "easy", "sr", "sheep", "fields"),
            ("hard", "hard", "original", "sheep", ""),
            ("as hard", "hard", "rd", "sheep", "green"),
            ("orphan", "gone", "rd", "sheep", "green"),
            ("unlabelled", "other", "rd", None, "green"),
        ]
    ]
    result = trainer.filter_copies(table(*rows), model=trained_model, out=tmp_path)
    kept = pq.read_table(tmp_path / "data").to_pylist()
    assert result.dropped == {"sr": 1, "rd": 1}
    expected = [each for each in rows if each["id"] not in ("broken", "orphan")]
    assert {each["id"]: {name: each[name] for name in rows[0]} for each in kept} == {
        each["id"]: each for each in expected
    }


@pytest.mark.parametrize("command", [trainer.label, trainer.filter_copies, trainer.ask])
def test_an_input_is_never_overwritten(command, trained_model, tmp_path):
    corpus = label(toy(3), trained_model, tmp_path)
    with pytest.raises(TrainerError, match="never replaced"):
        command(corpus, model=trained_model, out=corpus, overwrite=True)
