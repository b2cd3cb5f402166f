"""A copy leaks wherever anything that it was made from does."""

from pathlib import Path

import pytest

import augment
from trainer.data.holdout import Split
from trainer.data.leaks import find_leaks
from trainer.data.loading import load
from trainer.errors import TrainerError

SAMPLE = Path(__file__).parents[3] / "datasets" / "sample"
STORED = Path(__file__).parents[2] / "released" / "04bda1f" / "borrowing"


def foreign_sentences(copy, originals):
    own = originals[copy.passage_id]
    return {part.strip(" .") for part in copy.context.split(". ") if part.strip(" .") not in own}


def quotes(questions, held_out, originals):
    borrowed = {s for q in questions if q.op == "distract" for s in foreign_sentences(q, originals)}
    kept = [text for name, text in originals.items() if name not in {q.passage_id for q in held_out}]
    only_held = (s for s in borrowed if not any(s in text for text in kept))
    return [s for s in only_held if any(s in q.context for q in held_out)]


@pytest.mark.parametrize("op", ["typo", "reword"])
def test_copies_with_changed_questions_leak_without_their_originals(op, tmp_path):
    augment.generate(SAMPLE / "val", tmp_path, ops=[op], originals=False)
    copies, val = load(tmp_path), load(SAMPLE / "val")
    with pytest.raises(TrainerError, match="leaks"):
        find_leaks(load(SAMPLE / "train") + copies, [val])
    # Among many other held-out questions, a few leaks are dropped and not refused.
    leaking, _ = find_leaks(copies, [val[:3] + load(SAMPLE / "test")])
    assert {q.source_id for q in copies[leaking]} == {q.id for q in val[:3]} & {q.source_id for q in copies}
    assert leaking.any()


def test_stored_copies_that_have_no_record_leak_by_their_originals_id():
    stored = load(STORED)
    typos = stored[[question.op == "typo" for question in stored]]
    with pytest.raises(TrainerError, match="leaks"):
        find_leaks(typos, [load(SAMPLE / "val")])


@pytest.mark.parametrize("recorded", [True, False])
def test_a_copy_goes_with_the_held_out_passage_that_it_borrowed_from(recorded, tmp_path):
    corpus = augment.generate(SAMPLE / "train", tmp_path, ops=["distract"]).out if recorded else STORED
    everything = load(corpus)
    originals = {q.passage_id: q.context for q in everything if q.op == "original"}
    split = Split.load(corpus, None, None, 0).folds[0]
    assert quotes(everything, split.val, originals)
    assert not quotes(split.train, split.val, originals)
    assert any(question.op != "original" for question in split.train)
