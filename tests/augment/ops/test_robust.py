"""`absent`, `decoy` and `spoken`, and the preset that mixes them."""

import json
import re
from collections import Counter

import pytest

from augment import AugmentError, AugmentOptions
from augment.copying.copier import Copier
from augment.copying.pool import gather_pool
from augment.corpus.schema import MADE_FROM, passage_id
from augment.ops import absent
from augment.ops.decoy_wording import GAP, as_statement
from augment.ops.spoken_tables import CORRECTIONS, said_aloud
from augment.text.terms import UserTerms
from tests.augment.passages import GERMAN, as_table, broken_spans, passage_rows

PIER = (
    "The town grew. Maria Olsen designed the stone pier at Bergen in 1887. Ships still bring timber and salt."
)
ASKED = {"Who designed the stone pier at Bergen?": ["Maria Olsen"]}
NEAR = "A stone pier was designed by Ivo Brandt at Lyon."
FURTHER = "Nadia Kowal sold a stone to Tariq Aziz."
FAR = "Gulls nest on the cliffs, and children feed the gulls."
OTHERS = {NEAR: {"Where is it?": ["Lyon"]}, FURTHER: {"Who sold it?": ["Nadia Kowal"]}, FAR: {"Why?": []}}


def made(op, context=PIER, questions=ASKED, others=OTHERS, unlabelled=(), terms=None, n_aug=8, **options):
    options = AugmentOptions(n_aug=n_aug, ops=op and [op], **options)
    own = as_table(passage_rows(context, questions))
    tables = [own, *(as_table(passage_rows(text, asked, text)) for text, asked in others.items())]
    bare = [
        as_table(passage_rows(text, {"": []})).set_column(7, "domain", [["notes"]]) for text in unlabelled
    ]
    copier = Copier(options, terms, pool=gather_pool(options, tables, bare))
    rows = copier.augment(own, originals=False)[0].to_pylist()
    assert not broken_spans(rows)
    return rows


def contexts(rows):
    return [row["context"] for row in rows]


def record(row):
    return json.loads(row["meta"])[MADE_FROM]


@pytest.fixture
def kind(monkeypatch):
    return lambda name: monkeypatch.setattr(absent, "KINDS", {name: 1})


def test_each_copy_takes_the_next_nearest_passage(kind):
    kind("neighbour")
    rows = made("absent")
    assert contexts(rows) == [NEAR, FURTHER, FAR]
    for row in rows:
        assert (row["answers"]["text"], row["labelled"], row["aliases"]) == ([], True, [])
        assert (row["source_id"], row["passage_id"]) == ("q0", passage_id(PIER))
        assert record(row) == {"passages": [passage_id(row["context"])]}


def test_each_question_gets_its_own_nearest_passage_and_unlabelled_text_counts(kind):
    kind("neighbour")
    questions = ASKED | {"What do ships bring with the salt?": ["timber"], "Who painted it?": []}
    rows = made("absent", questions=questions, unlabelled=["Ships bring wool."], n_aug=1)
    assert [(row["id"], row["context"]) for row in rows] == [
        ("q0-aug1", NEAR),
        ("q1-aug1", "Ships bring wool."),
    ]


@pytest.mark.parametrize(
    ("text", "asked"),
    [
        ("A stone wall was drawn by MARIA OLSEN.", {}),
        ("Olsen, Maria: a stone wall.", {}),
        ("Bergen's stone pier was designed by the mayor's sister.", {}),
        ("The mayor's sister drew it.", {"Who designed that stone pier?": ["sister"]}),
    ],
)
def test_a_passage_that_may_answer_is_never_taken(kind, text, asked):
    kind("neighbour")
    assert contexts(made("absent", others={text: asked or {"Why?": []}, FAR: {"Why?": []}})) == [FAR]


def test_where_every_passage_is_asked_the_same_a_neighbour_must_be_on_another_subject(kind):
    kind("neighbour")
    policy, asked = (
        "We share health records with insurers.",
        {"Who do you share health data with?": ["insurers"]},
    )
    shares, cookies = "We share what we know with clinics.", "Cookies last a year."
    specific = {shares: {"What is known?": ["what we know"]}, cookies: {"What lasts?": ["Cookies"]}}
    general = {shares: {"What do you keep?": ["what we know"]}, cookies: {"What do you keep?": ["Cookies"]}}
    assert contexts(made("absent", policy, asked, specific)) == [shares, cookies]
    assert contexts(made("absent", policy, asked, general)) == [cookies]


def test_cutting_takes_out_every_sentence_that_has_the_answer(kind):
    kind("cut")
    (row,) = made("absent", f"{PIER} Later Maria Olsen retired.")
    assert (row["context"], record(row)) == (
        "The town grew. Ships still bring timber and salt.",
        {"passages": []},
    )
    assert not made("absent", f"{PIER} She designed that stone pier for Bergen alone.")
    assert not made("absent", f"{PIER} Bergen owes much to her.", others={NEAR: {"Why?": []}})


def test_a_swapped_question_is_about_something_that_its_passage_lacks(kind):
    kind("swapped")
    question = "What did Maria Olsen design in 1887?"
    rows = made("absent", questions={question: ["stone pier"]}, n_aug=12)
    assert {"1887" in row["question"] for row in rows} == {True, False}
    for row in rows:
        assert (row["context"], row["answers"]["text"], record(row)["question"]) == (PIER, [], question)
        lenders = [passage_id(text) for text in OTHERS if row["question"].split()[2] in text]
        assert record(row)["passages"] == lenders
    assert not made("absent", questions={"What did Maria Olsen (the elder) design?": ["stone pier"]})


def test_a_decoy_is_about_something_else_and_may_stand_anywhere():
    rows = made("decoy", n_aug=24)
    places = set()
    for row in rows:
        decoy = re.search(
            r"(?!Maria|Olsen)[A-Z]\w+(?: \w+)? designed the stone pier at (?!Bergen)\w+\.", row["context"]
        )
        assert row["context"].replace(decoy[0], "").split() == PIER.split()
        assert (row["question"], row["answers"]["text"]) == next(iter(ASKED.items()))
        lenders = {
            passage_id(text)
            for text in OTHERS
            if set(re.findall(r"[A-Z]\w+", decoy[0])) & set(re.findall(r"\w+", text))
        }
        assert set(record(row)["passages"]) == lenders
        places.add(row["context"].count(".", 0, decoy.start()))
    assert places == {0, 1, 2, 3}


def test_a_decoy_does_not_keep_the_subject_and_swap_only_its_acronym():
    context = "The stone pier (SPB) was designed by Maria Olsen. Ships bring timber."
    rows = made(
        "decoy",
        context,
        {"Who designed the stone pier (SPB)?": ["Maria Olsen"]},
        {"See the bridge.": {"Why?": []}},
    )
    assert rows
    assert all(row["context"].count("stone pier") == 1 for row in rows)


def test_a_decoy_suits_a_passage_in_lower_case():
    rows = made(
        "decoy", PIER.lower(), {"when was the pier designed": ["1887"]}, {"see the bridge.": {"Why?": []}}
    )
    assert rows
    assert all(re.search(r"the bridge was designed in 18[2-7]\d\.", row["context"]) for row in rows)
    assert any(row["context"].startswith("the town grew. the bridge") for row in rows)


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Who designed the pier?", "_ designed the pier"),
        ("What did the council build in Bergen?", "the council built _ in Bergen"),
        ("When was the pier built?", "the pier was built in _"),
        ("In what year did Olsen leave Bergen?", "Olsen left Bergen in _"),
        ("What's the height of the tower?", "the height of the tower is _"),
        ("How many arches does the pier have?", "the pier has _ arches"),
        ("Which gene is responsible for speech?", "_ is responsible for speech"),
        ("what can apnea contribute to", "apnea can contribute to _"),
        ("The pier was named after whom?", "The pier was named after _"),
        ("Do I have options when it changes?", None),
        ("How?", None),
    ],
)
def test_a_question_becomes_a_statement(question, statement):
    found = as_statement(question)
    assert (found and found.text.replace(GAP, "_")) == statement


def test_spoken_questions_keep_their_answers_negations_and_protected_terms():
    question = "Who did not pay $5 for the Stone-Pier at Bergen in 1887?"
    terms = UserTerms(protected=("stone-pier",))
    rows = made("spoken", questions={question: ["Maria Olsen"]}, terms=terms, n_aug=60)
    for row in rows:
        assert (row["context"], row["answers"]["text"]) == (PIER, ["Maria Olsen"])
        assert record(row) == {"passages": [], "question": question}
        assert re.search(r"(?i)who.* not .*(?-i:Stone-Pier)", row["question"])
    heard = "\n".join(row["question"] for row in rows)
    for sign in (
        "five dollars",
        "eighteen eighty seven$",
        r"\b(um|uh|er)\b",
        "sorry|I mean|wait",
        r"\b(inn|dead)\b",
    ):
        assert re.search(sign, heard, re.M)


@pytest.mark.parametrize(
    ("numeral", "words"),
    [
        ("1905", "nineteen oh five"),
        ("1900", "nineteen hundred"),
        ("2004", "two thousand four"),
        ("1,887", "one thousand eight hundred eighty seven"),
        ("0.25", "zero point two five"),
        ("23rd", "twenty third"),
        ("20th", "twentieth"),
        ("1880s", "eighteen eighties"),
        ("007", "007"),
    ],
)
def test_numerals_are_said_aloud(numeral, words):
    assert said_aloud(numeral) == words


@pytest.mark.parametrize("seed", range(3))
def test_the_robust_preset_brings_its_own_mix(seed):
    rows = made(None, preset="robust", n_aug=4, seed=seed)
    assert Counter(row["op"] for row in rows) == {"absent": 2, "decoy": 1, "spoken": 1}


def test_in_another_language_the_preset_keeps_what_works_there():
    rows = made(None, GERMAN, {"Wer plante die Brücke?": ["Maria Olsen"]}, preset="robust", lang="de")
    assert {row["op"] for row in rows} == {"absent"}
    assert AugmentOptions(preset="robust", lang="de").with_seed(1).usable_ops == ("absent",)
    with pytest.raises(AugmentError, match="decoy writes English"):
        AugmentOptions(ops=["decoy"], lang="de")


def test_a_self_correction_ends_with_what_was_meant(monkeypatch):
    for chance, value in {"_CORRECTED": 1, "_FILLED": 0, "_RECOGNISED": 0}.items():
        monkeypatch.setattr(f"augment.ops.spoken.{chance}", value)
    (question,) = ASKED
    markers = "|".join(sorted(CORRECTIONS, key=len, reverse=True))
    repairs = [re.split(rf",? (?:{markers}),? ", row["question"])[-1] for row in made("spoken", n_aug=60)]
    assert all(repair.rstrip("?").lower() in question.lower() for repair in repairs)
    # Some begin again, some resume in the middle, and some mend one word after the question is over.
    kinds = {(repair.startswith("who"), repair.endswith("Bergen?")) for repair in repairs}
    assert {(True, True), (False, True), (False, False)} <= kinds
