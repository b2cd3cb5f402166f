"""What `cloze` does to passages that read like real ones."""

import pytest

from tests.augment.passages import HARBOUR, answer, as_table, made, passage_rows

PLANS = "Maria Olsen drew the new plans in 1887. The council later paid Maria Olsen, who was poor."


def asked(context):
    return {row["question"]: answer(row) for row in made(context, {"Why?": []}, "cloze")}


@pytest.mark.parametrize(
    ("context", "question", "whole_answer"),
    [
        (PLANS, "Who drew the new plans in 1887?", "Maria Olsen"),
        (PLANS, "What did Maria Olsen draw in 1887?", "the new plans"),
        (PLANS, "When did Maria Olsen draw the new plans?", "1887"),
        (HARBOUR, "In 1887, what destroyed the wooden pier?", "a violent storm"),
        ("The new ferry carries 40 small cars.", "How many small cars does the new ferry carry?", "40"),
        ("The old film was shot in Lyon , France .", "Where was the old film shot?", "Lyon , France"),
        ("The pier was opened on May 3 , 1887 .", "When was the pier opened?", "May 3 , 1887"),
        (
            "We use small cookies to count your visits.",
            "Why do we use small cookies?",
            "to count your visits",
        ),
        ("We may share your address with couriers.", "What may we share with couriers?", "your address"),
        (
            "The old pier fell because the wood was rotten.",
            "Why did the old pier fall?",
            "because the wood was rotten",
        ),
        (
            "older adults spend less time in deep sleep.",
            "who spends less time in deep sleep?",
            "older adults",
        ),
        ("Dr Olsen, an architect, drew the new plans.", "Who drew the new plans?", "Dr Olsen"),
        ("Zorva (born 1850) drew the new plans.", "Who drew the new plans?", "Zorva"),
        ("Zorva built the new harbour wall.", "Who or what built the new harbour wall?", "Zorva"),
        (
            "It is small, but the lid of the jar keeps cold tea fresh.",
            "What keeps cold tea fresh?",
            "the lid of the jar",
        ),
        (
            "The apple is bland, dry and soft and the spice is scant.",
            "What is bland, dry and soft?",
            "The apple",
        ),
    ],
)
def test_cloze_asks_for_a_whole_part_of_a_clause(context, question, whole_answer):
    assert asked(context).get(question) == whole_answer


@pytest.mark.parametrize(
    "context",
    [
        "The sauce was really good15 minutes later the soup came.",
        "Habits related to food and drink can disturb deep sleep.",
        "The money raised by the local fund was lost at sea.",
        "The detention of terror suspects at the base, Cuba, has caused anger.",
        "The five largest investment banks each raised their debt.",
        "RNA sequences that are cut by enzymes are rich in uracil.",
        "The main types include: plastic pipes were first made in 1926.",
        "The old plane was landed in the river by Capt.",
        "The short isoform blocks the protein PU.1 in mice.",
        "Studies show people are often tired at work.",
        "COOKIES AND BEACONS Zorva may set small cookies on phones.",
        "It is a rack for many wine bottles.",
        "The problem is that the lid leaks hot water.",
        "The kit includes the following spare parts: a lid and a seal.",
        "Did the storm destroy the wooden pier?",
        "The old harbour wall was built by the",
    ],
)
def test_cloze_asks_nothing_where_the_grammar_or_the_answer_is_in_doubt(context):
    assert asked(context) == {}


def test_cloze_asks_nothing_that_another_sentence_answers_too():
    context = "Maria Olsen painted the harbour wall. Ivo Brandt painted the harbour wall too."
    assert not {"Maria Olsen", "Ivo Brandt"} & set(asked(context).values())


@pytest.mark.parametrize("subject", ["This old ferry", "The company"])
def test_cloze_takes_no_answer_that_only_points_back(subject):
    assert set(asked(f"{subject} carries heavy lorries to Bergen.").values()) <= {"heavy lorries"}
    assert "The old ferry" in asked("The old ferry carries heavy lorries to Bergen.").values()


def test_cloze_cuts_no_question_short():
    assert list(asked("The old tradition ended when the clowns Zig and Zag were crowned.")) == [
        "What ended when the clowns Zig and Zag were crowned?"
    ]


def test_cloze_takes_no_other_part_of_the_clause_into_an_object():
    answers = asked("The town hosted the regatta for nine days. The mayor blamed the storm for the riots.")
    assert answers["What did the town host for nine days?"] == "the regatta"
    assert not any("storm" in text for text in answers.values())


def test_cloze_asks_for_no_object_of_what_was_not_done():
    assert set(asked("The old ferry does not carry heavy lorries.").values()) == {"The old ferry"}


def test_cloze_keeps_the_sentence_that_answers_and_makes_rows_of_their_own():
    rows = made(PLANS, {"When?": []}, "cloze", changes={"labelled": False, "meta": '{"a":1}'})
    assert len({row["question"] for row in rows}) == len(rows) > 2
    original = as_table(passage_rows(PLANS, {"When?": []})).to_pylist()[0]
    for row in rows:
        assert row["context"] == PLANS
        assert (row["source_id"], row["passage_id"]) == (row["id"], original["passage_id"])
        assert (row["labelled"], row["meta"]) == (True, '{"made-from":{"passages":[]}}')
        assert answer(row) not in row["question"]


def test_cloze_does_not_add_a_question_that_the_passage_has():
    question = "Who drew the new plans in 1887?"
    assert question in asked(PLANS)
    assert question not in {row["question"] for row in made(PLANS, {question: ["Maria Olsen"]}, "cloze")}
