"""What `entity` does to passages that read like real ones."""

import re

import pytest

from augment.text.entities import MONTHS
from augment.text.terms import UserTerms
from tests.augment.passages import (
    answer,
    made,
)

NAMES = ["The prize went to Ivo Brandt, who sang in Lyon. They joined the EU there."]


def test_entity_renames_in_passage_question_answer_and_aliases_alike():
    context = "The council asked Maria Olsen, who drew plans. They paid Olsen in 1887."
    rows = made(
        context,
        {"Who was olsen?": ["Maria Olsen"]},
        "entity",
        others=["The prize went to Ivo Brandt, who sang."],
        changes={"aliases": ["Mrs Olsen", "the architect"]},
    )
    assert "Ivo Brandt" in map(answer, rows), "substitutes come from the user's data"
    for row in rows:
        surname = answer(row).split()[1]
        assert "Olsen" not in row["context"]
        assert f"They paid {surname} in" in row["context"]
        assert (row["question"], row["aliases"]) == (f"Who was {surname.lower()}?", [f"Mrs {surname}"])


def test_entity_keeps_the_order_of_years_and_drops_a_question_that_cannot_follow():
    questions = {"Which came first?": ["1887"], "What opened in the 1880s?": ["pier"]}
    rows = made("The pier opened in 1887 and the tower in 1890.", questions, "entity")
    assert len(rows) > 5
    for row in rows:
        first, second = re.findall(r"\d+", row["context"])
        assert first < second
        assert answer(row) == (first if row["source_id"] == "q0" else "pier")
        assert row["source_id"] == "q0" or first == "1887"


def test_entity_renames_a_gene_in_any_case_and_leaves_other_numbers_alone():
    context = "Mice need Foxp2, and people need FOXP2 in 6 of the cells that make IL-6."
    rows = made(context, {"Which gene?": ["Foxp2"]}, "entity", others=["They all lack SGLT2 there."])
    assert "SGLT2" in map(answer, rows)
    assert all(row["context"].lower().count("foxp2") in (0, 2) for row in rows)
    assert all("IL-6" in row["context"] or "make SGLT2" in row["context"] for row in rows)


def test_entity_spares_protected_terms_and_names_that_an_answer_cuts():
    context = "They asked Maria Olsen, who came."
    assert made(context, {"Who?": ["Maria Olsen"]}, "entity")
    assert not made(context, {"Who?": ["asked Maria"]}, "entity")
    assert not made(context, {"Who?": ["Maria Olsen"]}, "entity", terms=UserTerms(protected=("olsen",)))


@pytest.mark.parametrize("name", ["Ronald McDonald", "Jet Li"])
def test_entity_renames_a_surname_of_any_shape(name):
    context = f"They asked {name}, who sang. Later {name.split()[1]} bought a farm."
    rows = made(context, {f"What did {name} buy?": ["a farm"]}, "entity", others=NAMES)
    assert "They asked Ivo Brandt, who sang. Later Brandt bought a farm." in [row["context"] for row in rows]


@pytest.mark.parametrize(
    "context",
    [
        "Two ships sank in the storm. Divers found the two ships.",
        "The team won five titles, and all 5 cups stand in the hall.",
        "The ships cost 1,200 crowns, and the 1200 were never paid.",
        "The ships came in mid-1887. The tower also dates from 1887.",
        "The ships sailed in 1887–88 with timber.",
        "The twenty-two men left in two boats.",
        "The ships left for the UK, since the U.K. paid well.",
        "They asked Maria Olsen, who sang. The Olsens were poor.",
    ],
)
def test_entity_leaves_alone_what_it_could_change_only_in_part(context):
    old = re.search(r"two|five|1,200|1887|UK|Maria Olsen", context)[0]
    rows = made(context, {"Which?": [old]}, "entity", others=NAMES)
    assert {row["context"].count(old) for row in rows} <= {context.count(old)}
    assert all("–" not in context or "1887–88" in row["context"] for row in rows)


@pytest.mark.parametrize(
    ("context", "question"),
    [
        ("They asked Bill Turner, who wrote the bill on boats.", "Who wrote the bill?"),
        ("The firm sold its boats in the UK last year.", "what did it sell in the uk"),
        ("The firm sold its boats in the UK last year.", "What went to the U.K.?"),
        ("The firm sold its boats in January to a rival.", "What was sold in Jan.?"),
    ],
)
def test_entity_drops_a_question_that_may_or_may_not_name_the_old_value(context, question):
    rows = made(context, {question: ["boats"], "What floats?": ["boats"]}, "entity", others=NAMES)
    assert {row["question"] for row in rows} == {"What floats?"}


def test_entity_keeps_the_order_of_months():
    rows = made("The pier opened in March and the tower in April.", {"Which was first?": ["pier"]}, "entity")
    assert rows
    for row in rows:
        first, second = (MONTHS.index(month) for month in re.findall(r"in (\w+)", row["context"]))
        assert first < second


def test_entity_renames_every_mention_in_a_script_without_spaces(tmp_path):
    import spacy

    pipeline = spacy.blank("xx")
    pipeline.add_pipe("entity_ruler").add_patterns(
        [{"label": "PER", "pattern": name} for name in ("玛丽亚", "伊沃")]
    )
    pipeline.to_disk(tmp_path)
    context, others = "(玛丽亚) 来了。议会请玛丽亚设计码头。", ["(伊沃) 唱歌。"]
    rows = made(context, {"玛丽亚设计了什么？": ["码头"]}, "entity", others, lang="xx", tagger=tmp_path)
    assert ("(伊沃) 来了。议会请伊沃设计码头。", "伊沃设计了什么？") in [
        (r["context"], r["question"]) for r in rows
    ]
