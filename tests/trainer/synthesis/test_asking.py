import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import trainer
from tests.tiny import PLACES, row, table, toy, toy_rows
from trainer.data.loading import load
from trainer.data.passages import LONGEST_PIECE, pieces_to_ask_about
from trainer.errors import TrainerError
from trainer.synthesis.generator import AnswerCandidate, Generator


@pytest.fixture
def ask(trained_model, tiny_generator, tmp_path):
    def ask(name="asked", train=None, **options):
        options = {"generator": tiny_generator, "count": 64, "lessons": 8} | options
        train = toy(8) if train is None else train
        return trainer.ask(train, model=trained_model, out=tmp_path / name, **options)

    return ask


def passages(*texts):
    return pa.table({"context": list(texts)})


def test_only_questions_that_the_reader_confirms_are_kept(ask):
    result, everything = ask(), ask("all", min_f1=0)
    questions = list(load(result.path))
    assert 0 < len(questions) < everything.kept.total() <= 64
    assert result.kept + result.dropped == everything.kept
    assert all(q.op == "model-labelled" and q.golds[0] in PLACES and "where" in q.question for q in questions)
    assert {q.passage_id for q in questions} <= {q.passage_id for q in load(toy(8))}


def test_the_seed_decides_the_questions(ask):
    first, again, other = (load(ask(name, seed=seed).path) for name, seed in [("a", 0), ("b", 0), ("c", 1)])
    assert first.fingerprint == again.fingerprint != other.fingerprint


def test_a_deadline_ends_the_writing(ask):
    assert 0 < ask(count=100_000, deadline=0, min_f1=0).kept.total() <= 64


def test_held_out_text_gets_no_questions_however_it_is_cut(ask):
    secret = "gulls circle rocky cliffs loudly " * 3 + "the anchor is in the harbour"
    free = "trams cross the kettle is in the tower"
    unlabelled = passages(f"Chapter 1\n{secret.upper().replace(' ', '  ')}, and more", free)
    held_out = table(row("v", secret, "where is the anchor?", "harbour"))
    result = ask(train=toy(1), unlabelled=unlabelled, held_out=held_out, min_f1=0)
    assert {q.context for q in load(result.path)} == {free, toy(1)["context"][0].as_py()}
    with pytest.raises(TrainerError, match="held-out"):
        ask("none", train=held_out, held_out=held_out)


@given(
    st.lists(st.sampled_from(["word ", "End. ", "\n", "长" * 40, " " * 900]), min_size=1, max_size=40),
    st.integers(1, 30),
)
def test_long_passages_are_cut_into_pieces_that_lose_no_text(parts, repeats):
    text = "".join(f"{number}{part}" for number, part in enumerate(parts * repeats))
    pieces = pieces_to_ask_about(load(toy(1))[:0], passages(text), None, 10**6, 0)
    assert all(0 < len(piece.context) <= LONGEST_PIECE and piece.context in text for piece in pieces)
    assert sum(len("".join(piece.context.split())) for piece in pieces) == len("".join(text.split()))


def test_the_generator_learns_the_users_style(tiny_generator):
    generator, candidate = Generator(tiny_generator, 0), AnswerCandidate("the lamp is in the attic", 19, 24)
    assert len(generator.ask([candidate], 8)[0]) > 1
    generator = Generator(tiny_generator, 0, "cpu")
    generator.learn([(candidate, "where is the lamp?")], 1600)
    assert generator.ask([candidate], 8) == [["where is the lamp?"]]


def test_a_model_that_cannot_write_is_refused(ask, tiny_model):
    with pytest.raises(TrainerError, match="Cannot load the generator"):
        ask(generator=str(tiny_model))


def test_a_script_without_spaces_reaches_the_generator_or_is_refused(ask):
    assert "东" * 150 + "京" + "西" * 150 in AnswerCandidate("东" * 200 + "京" + "西" * 200, 200, 201).prompt
    with pytest.raises(TrainerError, match="lacks the characters"):
        ask(train=table(row("a", "灯在阁楼", "灯在哪里", "阁楼")))


def test_an_occupied_folder_is_refused_before_any_work_and_an_interrupted_one_is_not(ask, monkeypatch):
    ask("done")
    with monkeypatch.context() as patch:
        patch.setattr(Generator, "ask", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        with pytest.raises(TrainerError, match="--overwrite"):
            ask("done")
        with pytest.raises(KeyboardInterrupt):
            ask("half")
    assert ask("half").kept


def test_a_run_that_keeps_nothing_replaces_nothing_and_claims_no_folder(ask, monkeypatch, tmp_path):
    rows = ask("good").kept.total()
    monkeypatch.setattr("trainer.synthesis.ask.score_answer", lambda *_: (0, 0))
    for name in ("good", "new"):
        with pytest.raises(TrainerError, match="lower --min-f1"):
            ask(name, overwrite=name == "good")
    assert len(load(tmp_path / "good")) == rows
    assert not (tmp_path / "new").exists()


def test_the_style_comes_from_original_questions_that_are_not_held_out(ask, monkeypatch):
    lessons = []
    monkeypatch.setattr(Generator, "learn", lambda _, examples, count: lessons.extend(examples))
    real, held = (each | {"op": "original"} for each in toy_rows(2))
    copy = real | {"id": "copy", "op": "typo", "question": "whree?"}
    ask(train=table(real, held, copy), held_out=table(held), min_f1=0)
    assert [(candidate.context, question) for candidate, question in lessons] == [
        (real["context"], real["question"])
    ]


def test_copies_are_asked_about_only_without_originals_and_never_those_of_a_held_out_passage():
    copies = load(table(*(each | {"op": "sr", "passage_id": each["id"]} for each in toy_rows(2))))
    held_out = load(
        table(row("v", "other words: attic", "where?", "attic", passage_id="farm-0-0", labelled=True))
    )
    assert [piece.passage_id for piece in pieces_to_ask_about(copies, None, held_out, 9, 0)] == ["farm-0-1"]
