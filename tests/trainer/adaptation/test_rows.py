from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tiny import tokenizer
from trainer.adaptation.excerpts import excerpt
from trainer.adaptation.rows import with_copies
from trainer.adaptation.speed import training_tokens
from trainer.data.loading import load
from trainer.data.questions import Question, Questions
from trainer.model.windows import Windower
from trainer.training.teacher_scores import TeacherScores

HELPDESK = Path(__file__).parents[3] / "datasets" / "helpdesk"
FILLER = "Nothing much happened on that day. " * 40


def asked(context, spans):
    return Question("q", context, "When does the ferry leave?", spans, [], True, "d", "q", "p")


@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "。", "?", " ", "x" * 90]), min_size=1), st.data())
def test_an_excerpt_keeps_an_answer_where_it_was(pieces, data):
    context = "".join(pieces) * data.draw(st.integers(1, 40))
    start = data.draw(st.integers(0, len(context) - 1))
    end = data.draw(st.integers(start + 1, len(context)))
    short = excerpt(asked(context, [(start, end)]), np.random.default_rng(0))
    assert short.golds == [context[start:end]]
    offset = start - short.spans[0][0]
    assert context[offset : offset + len(short.context)] == short.context


def test_an_excerpt_without_an_answer_keeps_the_most_tempting_sentence():
    row = asked(f"{FILLER}The other ferry will leave at dawn. {FILLER}", [])
    for seed in range(10):
        short = excerpt(row, np.random.default_rng(seed))
        assert "leave at dawn" in short.context
        assert len(short.context) < 700


def test_a_run_with_copies_has_more_rows_and_as_many_tokens():
    windower = Windower(tokenizer("bert").backend_tokenizer, 384, 128)
    long = Questions.spool(q._replace(context=f"{q.context} {FILLER}") for q in load(HELPDESK / "train.csv"))
    rows = with_copies(long, len(long), windower, 0, spoken_chance=0.5)
    ours, plain = (sum(training_tokens(row, windower) for row in each) for each in (rows, long))
    assert ours == pytest.approx(plain, rel=0.03)
    assert len(rows) > 1.3 * len(long)
    assert {row.op for row in rows} == {"original", "absent", "decoy", "spoken"}


def test_a_row_with_a_teachers_scores_stays_whole():
    windower = Windower(tokenizer("bert").backend_tokenizer, 384, 128)
    row = TeacherScores([(0, 1.0)], [(3, 1.0)]).attached_to(asked(f"Noon. {FILLER}", [(0, 4)]))
    rows = with_copies(Questions.spool([row]), 4, windower, 0, spoken_chance=0.5)
    assert {bool(TeacherScores.of(row)) for row in rows if row.spans} == {True}


def test_a_row_without_an_answer_is_spoken_too_and_stays_without_one():
    windower = Windower(tokenizer("bert").backend_tokenizer, 384, 128)
    given = load(HELPDESK / "train.csv")
    given = given[given.index["answerable"]]
    rows = list(with_copies(given, 4 * len(given), windower, 0, spoken_chance=0.5))
    assert {bool(row.spans) for row in rows if row.op == "spoken"} == {True, False}
    assert {text for row in rows for text in row.golds} <= {text for row in given for text in row.golds}


def test_in_another_language_a_run_has_only_the_copies_that_work_there():
    windower = Windower(tokenizer("bert").backend_tokenizer, 384, 128)
    given = load(HELPDESK / "train.csv")
    rows = with_copies(given, 3 * len(given), windower, 0, spoken_chance=0.5, lang="de")
    assert {row.op for row in rows} == {"original", "absent"}
