"""A long passage's copies are drafted a few at a time and not kept as text, and come out the same."""

import tracemalloc

import pytest

from augment.commands.generate import generate
from augment.copying import long_texts
from augment.copying.batch import drafting
from augment.copying.copier import AugmentOptions, Copier
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, as_table, file_hashes, passage_rows, write_rows


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"ops": ["rd", "rs", "typo"]}])
def test_treating_every_passage_as_long_changes_no_byte(tmp_path, monkeypatch, options):
    # The short one runs out of new copies, so repeats must be noticed and later rounds are needed.
    rows = passage_rows(HARBOUR, HARBOUR_QUESTIONS) + passage_rows(
        "Paris grew very quickly", {"Where?": ["Paris"]}, "short"
    )
    data = write_rows(tmp_path / "data.jsonl", rows)
    result = generate(data, tmp_path / "whole", n_aug=40, **options)
    monkeypatch.setattr(drafting, "WORDS_AT_ONCE", 1)
    monkeypatch.setattr(long_texts, "LONG_CHARACTERS", 1)
    generate(data, tmp_path / "in-parts", n_aug=40, **options)

    assert options or result.copies_made < result.copies_asked
    assert file_hashes(tmp_path / "in-parts") == file_hashes(tmp_path / "whole")


def test_a_copy_of_a_long_passage_takes_little_more_memory_than_its_utf8(monkeypatch):
    monkeypatch.setattr(drafting, "WORDS_AT_ONCE", 10_000)
    monkeypatch.setattr(long_texts, "LONG_CHARACTERS", 10_000)
    # One emoji makes Python spend four bytes on every character.
    context = "🚢 " + f"{HARBOUR} " * 100
    table = as_table(passage_rows(context, HARBOUR_QUESTIONS))
    augmenter = Copier(AugmentOptions(n_aug=64, ops=["rd"]))
    augmenter.augment(table)

    tracemalloc.start()
    try:
        augmenter.augment(table)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 2.5 * 64 * len(context)
