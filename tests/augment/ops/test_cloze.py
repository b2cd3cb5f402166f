"""What `cloze` does to passages that read like real ones."""

from tests.augment.passages import answer, as_table, made, passage_rows

PLANS = "Maria Olsen drew the new plans in 1887. The council later paid Maria Olsen in silver."


def test_cloze_asks_for_a_recurring_phrase():
    rest = "The council rebuilt the wooden pier in stone."
    rows = made(f"Storms broke the wooden pier in 1887. {rest}", {"Why?": []}, "cloze")
    assert ("Storms broke what in 1887?", rest, "wooden pier") in [
        (r["question"], r["context"], answer(r)) for r in rows
    ]


def test_cloze_asks_from_one_occurrence_and_answers_with_the_other():
    rows = made(PLANS, {"When?": []}, "cloze", changes={"labelled": False, "meta": '{"a":1}'})
    by_question = {row["question"]: (row["context"], answer(row)) for row in rows}
    assert by_question["What drew the new plans in 1887?"] == (PLANS.partition(". ")[2], "Maria Olsen")
    assert by_question["Maria Olsen drew the new plans when?"] == (PLANS, "1887")
    assert len(by_question) == len(rows)
    original = as_table(passage_rows(PLANS, {"When?": []})).to_pylist()[0]
    for row in rows:
        assert (row["source_id"], row["passage_id"]) == (row["id"], original["passage_id"])
        assert (row["labelled"], row["meta"]) == (True, '{"made-from":{"passages":[]}}')
        assert answer(row) not in row["question"]


def test_cloze_does_not_add_a_question_that_the_passage_has():
    question = "Maria Olsen drew the new plans when?"
    assert question not in {row["question"] for row in made(PLANS, {question: ["1887"]}, "cloze")}
