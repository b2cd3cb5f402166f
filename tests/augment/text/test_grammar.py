"""The shallow grammar, and the operations that rest on it, on any order of words."""

import random

import pytest

from augment.lexicon.word_classes import past_forms, word_class
from augment.text.grammar.clauses import main_clause
from augment.text.grammar.phrase import Phrase
from augment.text.grammar.questions import wh_question
from tests.augment.passages import answer, broken_spans, made

WORDS = """the a this my it they who what which how when where many is was did does has can been not and
but if because to of in by , ; ( ) " 's - 12 1887 May Olsen Maria Paris pier ships use uses
draw drew drawn built building old often plan plans"""


@pytest.mark.parametrize(
    ("word", "letter", "verb"),
    [("wrote", "E", "write"), ("written", "K", "write"), ("plans", "z", "plan"), ("kinases", "L", "")],
)
def test_a_word_has_the_class_of_its_commonest_use(word, letter, verb):
    assert word_class(word)[:2] == (letter, verb)


def test_a_past_tense_is_spelt_right_or_not_at_all():
    assert [past_forms(verb) for verb in ("stop", "open", "draw", "zorv")] == [
        ("stopped", "stopped"),
        ("opened", "opened"),
        ("drew", "drawn"),
        None,
    ]


@pytest.mark.parametrize(
    ("statement", "inverted"),
    [
        ("The price of tea rose sharply", "did the price of tea rise"),
        ("Olsen's company (founded 1887) also has a yard", "does Olsen's company also have"),
        ("John left early", "did John leave"),
        ("The ships have been sold", "have the ships"),
    ],
)
def test_a_statement_is_put_in_a_questions_order(statement, inverted):
    assert main_clause(Phrase(statement)).inverted().text == inverted


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("When did the old ferry leave Bergen", "the old ferry left Bergen"),
        ("Where was the ferry built", "the ferry was built"),
        ("What does the sleep study cover", None),
    ],
)
def test_a_question_is_put_in_a_statements_order_unless_its_verb_is_in_doubt(question, statement):
    assert wh_question(Phrase(question)).statement() == statement


@pytest.mark.parametrize("op", ["cloze", "reword", "entity"])
def test_no_order_of_words_breaks_an_operation(op):
    rng, words = random.Random(0), WORDS.split()

    def phrase(*openings):
        return " ".join([rng.choice(openings), *rng.choices(words, k=rng.randrange(7))])

    context = " ".join(
        f"{phrase('Maria Olsen drew', 'The pier was', 'We use', 'In 1901')} ." for _ in range(600)
    )
    questions = {
        f"{phrase('What', 'Who', 'What did', 'In which pier', 'Is', 'If')}?": [] for _ in range(1500)
    }
    rows = made(context, questions, op, n_aug=2)
    assert rows
    assert not broken_spans(rows)
    assert op != "cloze" or all(answer(row) == answer(row).strip(' ,;."(') for row in rows)
