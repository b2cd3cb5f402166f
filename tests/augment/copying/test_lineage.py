"""Every copy records the other passages and the question that it was made from."""

import json
from functools import cache

import pyarrow as pa
import pytest

from augment import AddQuestion, AugmentOptions, Replace
from augment.copying.copier import Copier
from augment.copying.pool import gather_pool
from augment.corpus.schema import MADE_FROM, SCHEMA, passage_id
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, as_table, passage_rows

LENDERS = {
    "Ivo Brandt": "The prize for singing went to Ivo Brandt, who wept.",
    "Nadia Kowal": "Gulls on those cliffs were counted by Nadia Kowal, who stayed.",
    "Tariq Aziz": "Seven ovens belong to Tariq Aziz, who bakes.",
}
OWN = as_table(passage_rows(HARBOUR, HARBOUR_QUESTIONS))
OTHERS = [as_table(passage_rows(text, {"Why?": []}, name)) for name, text in LENDERS.items()]


def copied(ops, table=OWN, others=OTHERS, n_aug=8, first_number=1):
    options = AugmentOptions(n_aug=n_aug, ops=ops)
    copier = Copier(options, first_number=first_number, pool=gather_pool(options, [table, *others]))
    rows = copier.augment(table, originals=False)[0].to_pylist()
    assert rows
    return rows


def record(row):
    return json.loads(row["meta"])[MADE_FROM]


def lenders_in(text):
    surnames = {name.split()[-1].lower(): lender for name, lender in LENDERS.items()}
    return sorted(passage_id(lender) for surname, lender in surnames.items() if surname in text.lower())


def pick(passage, rng):
    return rng.choice([other for other in passage.others.passages if other.id != passage.id])


def all_sentences(others):
    return [other[span] for other in others.passages for span in other.sentences if other.text != HARBOUR]


remembered = cache(all_sentences)


def one_sentence(passage, rng):
    other = pick(passage, rng)
    return [Replace(0, 0, other[other.sentences[0]].upper() + " ")]


def from_once(passage, rng):
    yield Replace(0, 0, " ".join(rng.sample(passage.others.once(all_sentences), 2)) + " ")


def a_name_from_a_cache(passage, rng):
    sentence = rng.choice(remembered(passage.others))
    return [Replace(0, 0, next(name for name in LENDERS if name in sentence) + ": ")]


def in_a_question(passage, rng):
    return [AddQuestion(pick(passage, rng).text, [])]


@pytest.mark.parametrize("op", ["distract", "entity", one_sentence, from_once, a_name_from_a_cache])
def test_a_copy_names_just_the_passages_that_it_borrowed_from(op):
    rows = copied([op])
    assert any(record(row)["passages"] for row in rows)
    for row in rows:
        assert record(row)["passages"] == lenders_in(row["context"])


def test_a_question_can_borrow_too():
    added = [row for row in copied([in_a_question]) if row["id"] == row["source_id"]]
    assert added
    assert all(record(row) == {"passages": lenders_in(row["question"])} for row in added)


def test_text_that_was_rewritten_is_charged_to_what_the_function_read():
    def backwards(passage, rng):
        return [Replace(0, 0, pick(passage, rng).text[::-1])]

    for row in copied([backwards], n_aug=1):
        assert record(row)["passages"] == lenders_in(row["context"][::-1]) != []


def test_a_function_that_reads_no_other_passage_borrows_nothing():
    def prefix(passage, rng):
        return [Replace(0, 0, "Gulls ")]

    rows = [row for row in copied([prefix, "distract"]) if row["op"] == "prefix"]
    assert [record(row) for row in rows] == [{"passages": []}] * 3


def again(row, ops, **how):
    return copied(ops, pa.Table.from_pylist([row], SCHEMA), first_number=9, **how)


def test_copies_of_copies_add_to_the_record_and_keep_the_users_fields():
    original = OWN.to_pylist()[0] | {"meta": '{"big":123456789012345678901234567890}'}
    assert {row["meta"] for row in again(original, None)} == {original["meta"]}
    first = again(original, ["typo"])[0]
    assert record(first) == {"passages": [], "question": original["question"]}
    second = again(first, ["distract"], others=OTHERS[:1])[0]
    third = again(again(second, ["typo"])[0], ["distract"], others=OTHERS[1:2])[0]
    assert json.loads(third["meta"]) == json.loads(original["meta"]) | {
        MADE_FROM: {"passages": lenders_in("Ivo Brandt, Nadia Kowal"), "question": original["question"]}
    }
    assert {row["meta"] for row in again(third, ["sr", "rd"])} == {third["meta"]}
    assert all(record(row) == {"passages": record(third)["passages"]} for row in again(third, ["cloze"]))


def test_what_a_lender_had_borrowed_counts():
    lender = copied(["distract"], OTHERS[0], OTHERS[1:2])[0]
    for row in copied(["distract"], others=[pa.Table.from_pylist([lender], SCHEMA)]):
        assert record(row)["passages"] == lenders_in("Ivo Brandt, Nadia Kowal")
