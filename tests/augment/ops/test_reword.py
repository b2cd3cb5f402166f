"""What `reword` does to questions that read like real ones."""

import re

import pytest

from augment.text.terms import UserTerms
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, made


def reworded(question, answers=(), context=HARBOUR, **options):
    """Gather the rewordings under several seeds, since a synonym may or may not join another change."""
    runs = (
        made(context, {question: list(answers)}, "reword", n_aug=8, seed=seed, **options) for seed in range(4)
    )
    return {row["question"] for rows in runs for row in rows}


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who designed the pier?", "Who was the pier designed by?"),
        ("Who designed the arches?", "By whom were the arches designed?"),
        ("Who designed the pier?", "Who was the designer of the pier?"),
        ("who designed the pier", "who was it that designed the pier"),
        ("Which enzyme is activated by aspirin?", "Which enzyme does aspirin activate?"),
        ("Which enzymes does aspirin activate?", "Which enzymes are activated by aspirin?"),
        ("Does the shop store my address?", "Is my address stored by the shop?"),
        ("Does the kettle leak?", "Is it true that the kettle leaks?"),
        ("Which storm destroyed the pier?", "Which was the storm that destroyed the pier?"),
        ("What is the name of the ship that sank?", "Which ship sank?"),
        ("What did Olsen draw?", "What was it that Olsen drew?"),
        ("What city was Olsen raised in?", "In what city was Olsen raised?"),
        ("To whom did Olsen write?", "Who did Olsen write to?"),
        ("Olsen drew which plans in 1887?", "Which plans did Olsen draw in 1887?"),
        ("If it rains, what opens?", "What opens if it rains?"),
        ("Who led the council in 1887?", "In 1887, who led the council?"),
        ("How old is the tower?", "What is the age of the tower?"),
        ("What's the name of the tower?", "What is the tower called?"),
        ("How was the soup?", "What was the soup like?"),
        ("Which film is longer?", "Which movie is longer?"),
        ("How do you clean it?", "Can you tell me how you clean it?"),
    ],
)
def test_reword_rebuilds_a_question(question, expected):
    assert expected in reworded(question)


def test_reword_narrows_the_question_word_only_to_what_the_answer_is():
    question = "When did the workers finish?"
    assert "In what year did the workers finish?" in reworded(question, ["1887"])
    assert not any("year" in text for text in reworded(question, ["before the following winter"]))


def test_reword_never_changes_only_case_punctuation_or_an_article():
    def bare(text):
        return re.sub(r"\b(?:an?|the)\b|\W", "", text.lower())

    questions = HARBOUR_QUESTIONS | {"The Pier, Or The Tower?": []}
    originals = {f"q{number}": bare(text) for number, text in enumerate(questions)}
    rows = made(HARBOUR, questions, "reword")
    assert {row["source_id"] for row in rows} == {"q0", "q1", "q2"}
    assert all(bare(row["question"]) != originals[row["source_id"]] for row in rows)
    assert {(row["context"], row["labelled"]) for row in rows} == {(HARBOUR, True)}


def test_reword_heeds_the_users_terms():
    terms = UserTerms({"heart attack": ("infarct",)}, protected=("film club",))
    texts = reworded("Who had a heart attack at the film club?", terms=terms)
    assert all("film club" in text for text in texts)
    assert any("an infarct" in text for text in texts)


@pytest.mark.parametrize(
    ("question", "kept"),
    [
        ("Which film was not sold to the US by Olsen?", "not sold to the US by Olsen"),
        ("WHO recommends which drug?", "WHO recommend"),
        ("Who sang the country song?", "country song"),
        ("What is the product of two primes?", "product of"),
        ("What does the council stand for?", "for?"),
        ("Who replaced the man who died in 1887?", "died in 1887"),
        ("who sang the song if ships could fly", "song if ships could fly"),
        ("What did Olsen draw and sell for the company?", "draw and sell"),
        ("Why did the city first gain control of it?", "gain control of it"),
        ("What is the large bay called in Danish?", "What is"),
        ("If Olsen is ill, what does she require?", "If Olsen is ill, what"),
    ],
)
def test_reword_spares_what_only_looks_familiar(question, kept):
    texts = reworded(question, context=f"{HARBOUR} They sang If Ships Could Fly.")
    assert texts
    assert all(kept in text for text in texts)
