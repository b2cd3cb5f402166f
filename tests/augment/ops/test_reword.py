"""What `reword` does to passages that read like real ones."""

import re

import pytest

from augment.text.terms import UserTerms
from tests.augment.passages import (
    HARBOUR,
    made,
)


def test_reword_keeps_the_meaning_and_the_passage():
    rows = made(HARBOUR, {"Which film was not sold to the US by Olsen?": []}, "reword")
    questions = {row["question"] for row in rows}
    assert {"which film not sold to US by olsen", "Which movie was not sold to the US by Olsen?"} <= questions
    assert all(re.search("not sold to (the )?US by", question) for question in questions)
    assert {(row["context"], row["labelled"]) for row in rows} == {(HARBOUR, True)}


def test_reword_heeds_the_users_terms():
    terms = UserTerms({"heart attack": ("infarct",)}, protected=("Bank of Oslo",))
    rows = made(HARBOUR, {"Who had a heart attack at the Bank of Oslo?": []}, "reword", terms=terms)
    assert all("Bank of Oslo" in row["question"] for row in rows)
    assert any("an infarct" in row["question"] for row in rows)


@pytest.mark.parametrize(
    ("question", "kept"),
    [
        ("WHO recommends which drug?", "WHO recommends"),
        ("what causes vitamin a deficiency", "vitamin a "),
        ("What led to the passage of the bill?", "passage"),
    ],
)
def test_reword_spares_words_that_only_look_familiar(question, kept):
    assert all(kept in row["question"] for row in made(HARBOUR, {question: []}, "reword"))
