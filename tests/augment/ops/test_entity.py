"""What `entity` does to passages that read like real ones."""

import re

import pytest

from augment.lexicon import names
from augment.text.entities import GENDERS, MONTHS
from augment.text.terms import UserTerms
from tests.augment.passages import (
    answer,
    made,
)

NAMES = ["The prize went to Ivo Brandt, who sang in Lyon. They joined the EU there."]


def test_entity_renames_in_passage_question_answer_and_aliases_alike():
    context = "The council asked Maria Olsen, who drew plans. They paid Olsen in silver."
    rows = made(
        context,
        {"Who was olsen?": ["Maria Olsen"]},
        "entity",
        others=["The prize went to Ivo Brandt, who sang."],
        changes={"aliases": ["Mrs Olsen", "the architect"]},
        n_aug=60,
    )
    assert "Brandt" in {answer(row).split()[1] for row in rows}, "substitutes come from the user's data"
    for row in rows:
        given, surname = answer(row).split()
        assert GENDERS[given] == "woman"
        assert row["context"] == context.replace("Maria", given).replace("Olsen", surname)
        assert row["question"] == f"Who was {surname.lower()}?"
        assert row["aliases"] == [f"Mrs {surname}"] * (surname != "Olsen")


@pytest.mark.parametrize(
    ("context", "name"),
    [
        ("We ate in Nopalito twice, and the soup was hot.", "Nopalito"),
        ("We ate at Bob Evans, and he paid for the soup.", "Bob Evans"),
        ("He brought a Sara Lee cake, and she ate it.", "Sara Lee"),
        ("She says that Wendy's has the best soup.", "Wendy"),
        ("She left from Victoria Station at dawn.", "Victoria Station"),
        ("We ate in Boston Market, far from Boston.", "Boston"),
        ("Ships cross the Strait of Dover daily.", "Dover"),
        ("Later Goldman Sachs said that it would pay.", "Goldman Sachs"),
        ("The test finds DNA in the blood.", "DNA"),
        ("I like it.POSITIVES1. It is light.", "POSITIVES1"),
        ("It binds homeobox 2 (ZEB2) in mice.", "ZEB2"),
        ("They flew on Apollo 11 missions.", "11"),
        ("The bridge is 13 km (8 miles) long.", "13 km (8 miles)"),
        ("It runs at 70 kilometres per hour ( 43 mph ) .", "70 kilometres per hour ( 43 mph )"),
        ("She had three sons: Ab, Bo and Cy.", "three"),
        ("It opens on Black Friday, and closes on Monday.", "Monday"),
    ],
)
def test_entity_leaves_what_is_of_no_sure_kind(context, name):
    rows = made(f"{context} It took 45 minutes.", {"Which?": [name]}, "entity", others=NAMES)
    assert rows
    assert all(row["context"].startswith(context) for row in rows)


@pytest.mark.parametrize(
    ("name", "kin"),
    [
        ("Kenya", {"Ghana", "Uganda"}),
        ("Lyon", {"Paris", "Nantes"}),
        ("Ohio", {"Texas", "Utah"}),
    ],
)
def test_entity_gives_a_place_another_of_its_kind_and_region(name, kin):
    rows = made(f"The firm was founded in {name} by a baker.", {"Where?": [name]}, "entity", NAMES, n_aug=200)
    (own_row,) = [row for row in (*names.COUNTRIES_AND_STATES, *names.CITIES) if name in row]
    assert kin <= set(map(answer, rows)) <= set(own_row)


def test_entity_changes_only_the_owner_in_the_name_of_a_firm():
    context = "She signed with Kaleida Records, and Kaleida paid well."
    rows = made(context, {"Who paid?": ["Kaleida Records"]}, "entity")
    assert rows
    assert all(
        row["context"] == context.replace("Kaleida", answer(row).removesuffix(" Records")) for row in rows
    )


def test_entity_keeps_the_time_between_years():
    rows = made("It opened in 1887 and closed in 1987, a hundred years on.", {"When?": ["1887"]}, "entity")
    assert rows
    assert all(f"closed in {int(answer(row)) + 100}," in row["context"] for row in rows)


def test_entity_keeps_the_order_of_years_and_drops_a_question_that_cannot_follow():
    questions = {"Which came first?": ["1887"], "What opened in the 1880s?": ["pier"]}
    rows = made("The pier opened in 1887 and the tower in 1890.", questions, "entity")
    assert len(rows) > 5
    for row in rows:
        first, second = re.findall(r"\d+", row["context"])
        assert first < second
        assert (row["source_id"], answer(row)) == ("q0", first)


def test_entity_renames_a_gene_in_any_case_and_leaves_other_numbers_alone():
    context = "Mice need Foxp2, and people need FOXP2 for 6 hours in the cells that make IL-6."
    rows = made(context, {"Which gene?": ["Foxp2"]}, "entity")
    assert rows
    assert all(row["context"] == re.sub("2", answer(row)[-1], context) for row in rows)


def test_entity_spares_protected_terms_and_names_that_an_answer_cuts():
    context = "They asked Maria Olsen, who came."
    assert made(context, {"Who?": ["Maria Olsen"]}, "entity")
    assert not made(context, {"Who?": ["ria Ol"]}, "entity")
    assert not made(context, {"Who?": ["Maria Olsen"]}, "entity", terms=UserTerms(protected=("maria olsen",)))


@pytest.mark.parametrize("name", ["Ronald McDonald", "Peter Li"])
def test_entity_renames_a_surname_of_any_shape(name):
    context = f"They asked {name}, who sang. Later {name.split()[1]} bought a farm."
    rows = made(context, {f"What did {name} buy?": ["a farm"]}, "entity")
    surnames = {(row["question"].split()[3], row["context"].split()[-4]) for row in rows}
    assert len(surnames) > 1
    assert all(in_question == in_passage for in_question, in_passage in surnames)


@pytest.mark.parametrize(
    ("context", "old"),
    [
        ("Two days passed in the storm. We lost the two days.", "two"),
        ("The team played for five years, and all 5 were good.", "five"),
        ("The ships cost 1,200 crowns, and the 1200 were never paid.", "1,200"),
        ("The ships came in 1887, as most did in the 1880s.", "1887"),
        ("The ships sailed in 1887, and in 1887–88 with timber.", "1887"),
        ("The men left after twenty two days.", "two"),
        ("The ships left from France, since the French paid well.", "France"),
        ("The ships left from Norway with Norwegian timber.", "Norway"),
        ("They asked Maria Olsen, who sang. The Olsens were poor.", "Olsen"),
    ],
)
def test_entity_leaves_alone_what_it_could_change_only_in_part(context, old):
    rows = made(f"{context} It took 45 minutes.", {"Which?": [old]}, "entity", others=NAMES)
    assert {row["context"].count(old) for row in rows} == {context.count(old)}


@pytest.mark.parametrize(
    ("context", "question"),
    [
        ("They asked Bill, who wrote on boats, and he agreed.", "Who wrote the bill?"),
        ("They asked Dr Okonkwo about boats.", "What was Okonwko asked about?"),
        ("The firm sold its boats in Spain last year.", "What did the Spanish buy?"),
        ("The firm sold its boats in January to a rival.", "What was sold in Jan.?"),
        ("The firm sold its boats in January to a rival.", "What was sold in winter?"),
        ("The firm built boats in 1905.", "What was built in1905?"),
        ("The firm built boats for 30 years.", "What did it build for three decades?"),
        ("The firm built boats for 30 years.", "What is its number 30 product?"),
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


def test_entity_trusts_no_broad_label_of_a_tagger(tmp_path):
    import spacy

    labels = {"Nopalito": "GPE", "Canada": "GPE", "Zorva": "ORG", "Nasa": "ORG", "Kenya": "GPE"}
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns(
        [{"label": labels[name], "pattern": name} for name in labels]
    )
    pipeline.to_disk(tmp_path)
    context, others = "We ate in Nopalito with Zorva, far from Kenya.", ["They left Canada to join Nasa."]
    rows = made(context, {"Where?": ["Nopalito"]}, "entity", others, tagger=tmp_path)
    assert rows
    assert all(row["context"].startswith("We ate in Nopalito with Zorva,") for row in rows)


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


def test_entity_leaves_a_name_whose_mentions_overlap(tmp_path):
    import spacy

    pipeline = spacy.blank("xx")
    pipeline.add_pipe("entity_ruler").add_patterns(
        [{"label": "PER", "pattern": name} for name in ("哈哈", "伊沃")]
    )
    pipeline.to_disk(tmp_path)
    context, others = "(哈哈) 来了。大家哈哈哈地笑，走向码头。", ["(伊沃) 唱歌。"]
    assert not made(context, {"大家走向哪里？": ["码头"]}, "entity", others, lang="xx", tagger=tmp_path)
