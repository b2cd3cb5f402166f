"""A long passage's copies are drafted a few at a time, and come out the same."""

import pytest

from augment.commands.generate import generate
from augment.copying.batch import drafting
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, file_hashes, passage_rows, write_rows


@pytest.mark.parametrize("options", [{}, {"preset": "paper"}, {"ops": ["rd", "rs", "typo"]}])
def test_treating_every_passage_as_long_changes_no_byte(tmp_path, monkeypatch, options):
    # The short one runs out of new copies, so repeats must be noticed and later rounds are needed.
    rows = passage_rows(HARBOUR, HARBOUR_QUESTIONS) + passage_rows(
        "Paris grew very quickly", {"Where?": ["Paris"]}, "short"
    )
    data = write_rows(tmp_path / "data.jsonl", rows)
    result = generate(data, tmp_path / "whole", n_aug=40, **options)
    monkeypatch.setattr(drafting, "WORDS_AT_ONCE", 1)
    generate(data, tmp_path / "in-parts", n_aug=40, **options)

    assert options or result.copies_made < result.copies_asked
    assert file_hashes(tmp_path / "in-parts") == file_hashes(tmp_path / "whole")
