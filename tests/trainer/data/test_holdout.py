import pytest

from tests.tiny import row, table, toy, toy_rows
from trainer.data.holdout import Split
from trainer.errors import TrainerError


def document(name, questions, domain="farm"):
    text = f"document {name}: the lamp is in the attic"
    return [row(f"{name}-{n}", text, f"where is lamp {n}?", "attic", domain=domain) for n in range(questions)]


@pytest.mark.parametrize("seed", range(8))
def test_every_domain_gives_its_share_and_none_its_only_passage(seed):
    inputs = Split.load(
        table(*toy_rows(40), *toy_rows(10, 0, "city"), *document("a", 9, "law")), None, None, seed
    )
    assert [fold.val.domains for fold in inputs.folds] == [{"city": 2, "farm": 8}] * 5
    assert len({question.id for question in inputs.val}) == 50


def test_where_every_passage_is_too_large_the_smallest_that_can_be_spared_is_held_out():
    rows = [*document("a", 10), *document("b", 12), *document("c", 3, "law")]
    assert {q.id[0] for q in Split.load(table(*rows), None, None, 0).folds[0].val} == {"a"}


def test_a_copy_that_borrowed_a_held_out_sentence_is_not_trained_on():
    originals = [each | {"op": "original", "passage_id": each["id"]} for each in toy_rows(10, filler=30)]
    copies = [
        each | {"id": each["id"] + "c", "op": "distract", "context": f"{each['context']} {other['context']}"}
        for each, other in zip(originals, originals[::-1], strict=True)
    ]
    inputs = Split.load(table(*originals, *copies), None, None, 0).folds[0]
    assert any(q.op == "distract" for q in inputs.train)
    assert not any(held.context in q.context for held in inputs.val for q in inputs.train)


def test_a_few_test_questions_in_the_validation_set_choose_nothing():
    inputs = Split.load(toy(9), table(*toy_rows(8, 1), *toy_rows(2, 2)), toy(50, 2), 0)
    assert (len(inputs.val), len(inputs.test)) == (8, 50)


def test_copies_of_a_held_out_passage_go_to_neither_side():
    originals = [each | {"op": "original", "passage_id": each["id"]} for each in toy_rows(10)]
    copies = [
        each | {"id": each["id"] + "c", "op": "sr", "context": each["context"] + "!"} for each in originals
    ]
    inputs = Split.load(table(*originals, *copies), None, None, 0).folds[0]
    assert (len(inputs.train), [q.op for q in inputs.val]) == (16, ["original"] * 2)
    assert not {q.passage_id for q in inputs.train} & {q.passage_id for q in inputs.val}


@pytest.mark.parametrize(
    ("train", "val", "test", "message"),
    [
        (toy(1), None, None, "Give --val"),
        (toy(9), toy(9), None, "leaks"),
        (toy(9), None, toy(9), "leaks"),
        (toy(9), toy(9, 1), toy(9, 1), "--val and --test share"),
    ],
)
def test_splits_that_cannot_give_a_fair_score_are_refused(train, val, test, message):
    with pytest.raises(TrainerError, match=message):
        Split.load(train, val, test, 0)
