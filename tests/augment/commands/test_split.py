import json
from collections import Counter
from pathlib import Path

import pytest

from augment import AugmentError, generate, read_table, split
from tests.augment.passages import summary_of
from tests.augment.reading.samples import FERRY, question, read_rows, save_jsonl

ROOT = Path(__file__).parents[3]
SAMPLE, RELEASED = ROOT / "datasets/sample", ROOT / "tests/released/04bda1f"


def trips(path, passages=20):
    rows = [
        question(
            f"{path.stem}{n}-{k}",
            f"{FERRY} The quiet crew likes trip {path.stem} {n}.",
            title=f"Log {n // 4}",
        )
        for n in range(passages)
        for k in range(2)
    ]
    return save_jsonl(path, rows)


def parts(out):
    return {part.name: read_rows(part) for part in out.iterdir()}


def are_disjoint(sides, key):
    sets = [set(map(key, rows)) for rows in sides.values()]
    return sum(map(len, sets)) == len(set().union(*sets))


def test_each_domain_gives_its_share_and_no_question_is_lost(tmp_path):
    split([trips(tmp_path / "a.jsonl"), trips(tmp_path / "b.jsonl", 10)], tmp_path / "out", val=0.2, test=0.1)
    counts = {name: Counter(row["domain"] for row in rows) for name, rows in parts(tmp_path / "out").items()}
    assert counts == {"train": {"a": 28, "b": 14}, "val": {"a": 8, "b": 4}, "test": {"a": 4, "b": 2}}


def test_copies_of_held_out_passages_go_nowhere(tmp_path):
    generate(trips(tmp_path / "a.jsonl"), tmp_path / "corpus")
    result = split(tmp_path / "corpus", tmp_path / "out", test=0.2)
    sides = parts(tmp_path / "out")
    assert are_disjoint(sides, lambda row: row["passage_id"])
    assert {row["op"] for row in sides["val"] + sides["test"]} == {"original"}
    assert any(row["op"] != "original" for row in sides["train"])
    held_out = {row["passage_id"] for row in sides["val"] + sides["test"]}
    copies = [row for row in read_rows(tmp_path / "corpus") if row["op"] != "original"]
    assert result.dropped_copies == sum(row["passage_id"] in held_out for row in copies) > 0


def test_a_passage_that_was_pasted_twice_stays_on_one_side(tmp_path):
    first = trips(tmp_path / "a.jsonl")
    again = [
        question(f"x{n}", row["context"].replace("crew", " CREW")) for n, row in enumerate(read_rows(first))
    ]
    split([first, save_jsonl(tmp_path / "b.jsonl", again)], tmp_path / "out", val=0.5)
    assert are_disjoint(parts(tmp_path / "out"), lambda row: row["context"].split()[-1])


def test_by_title(tmp_path):
    split(trips(tmp_path / "a.jsonl"), tmp_path / "out", by="title", val=0.4)
    sides = parts(tmp_path / "out")
    assert are_disjoint(sides, lambda row: row["title"])
    assert len(sides["val"]) == 16


def test_the_seed_decides_and_the_order_of_the_input_does_not(tmp_path):
    def held_out(data, name, seed):
        split(data, tmp_path / name, seed=seed)
        return {row["id"] for row in read_rows(tmp_path / name / "val")}

    path = trips(tmp_path / "a.jsonl")
    backwards = save_jsonl(tmp_path / "b.jsonl", reversed(read_rows(path)))
    assert held_out(path, "one", 0) == held_out(backwards, "two", 0) != held_out(path, "three", 1)


@pytest.mark.parametrize("share", [0.01, 0.49])
def test_no_part_is_empty(tmp_path, share):
    result = split(trips(tmp_path / "a.jsonl", 3), tmp_path / "out", val=share, test=share)
    assert result.rows == {"train": 2, "val": 2, "test": 2}


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"val": 20}, "shares"), ({"val": 0}, "shares"), ({}, "too few"), ({"by": "title"}, "no titles")],
)
def test_a_split_that_cannot_be_made(tmp_path, options, cause):
    with pytest.raises(AugmentError, match=cause):
        split(save_jsonl(tmp_path / "a.jsonl", [question()]), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_two_splits_are_never_mixed(tmp_path):
    path, out = trips(tmp_path / "a.jsonl"), tmp_path / "out"
    split(path, out, test=0.2)
    before = parts(out)
    for data, options, cause in [
        (path, {"seed": 1, "test": 0.2}, "--overwrite"),
        (path, {"overwrite": True}, "left from another split"),
        (out / "val", {"test": 0.2, "overwrite": True}, "The input"),
    ]:
        with pytest.raises(AugmentError, match=cause):
            split(data, out, **options)
    assert parts(out) == before


def test_a_seed_gives_the_split_that_it_gave_in_the_first_release(tmp_path):
    split(SAMPLE / "val", tmp_path, val=0.3)
    assert {name: [row["id"] for row in rows] for name, rows in parts(tmp_path).items()} == {
        name: [row["id"] for row in rows] for name, rows in parts(RELEASED / "split").items()
    }


def borrowed_sentences(sides):
    """The sentences of held-out passages that are in training copies, and in no training original."""
    held_out = {sentence for row in sides["val"] for sentence in row["context"].split(". ")}
    originals, copies = (
        " ".join({row["context"] for row in sides["train"] if (row["op"] == "original") == wanted})
        for wanted in (True, False)
    )
    return [text for text in held_out if len(text) > 30 and text in copies and text not in originals]


@pytest.mark.parametrize("again", [None, "rs", "typo"])
def test_a_copy_goes_with_the_passages_that_it_borrowed_from(tmp_path, again):
    corpus = generate(SAMPLE / "val", tmp_path / "corpus", ops=["distract"], n_aug=2).out
    if again:
        corpus = generate(corpus, tmp_path / "again", ops=[again], n_aug=1).out
    result = split(corpus, tmp_path / "out")
    sides = parts(tmp_path / "out")
    assert not borrowed_sentences(sides)
    assert {row["op"] for row in sides["train"]} == {"original", "distract", again or "distract"}
    assert result.dropped_untraceable == 0 < result.dropped_borrowers
    assert f"Left out {result.dropped_borrowers} copied questions that borrowed" in summary_of(result)
    assert sum(result.rows.values()) + result.dropped_copies + result.dropped_borrowers == len(
        read_rows(corpus)
    )


@pytest.mark.parametrize(
    ("again", "originals"), [(None, True), ("rs", True), ("rs", False), ("typo", True), ("cloze", True)]
)
def test_copies_that_may_have_borrowed_and_have_no_record_are_left_out(tmp_path, again, originals):
    data = [RELEASED / "borrowing"]
    if again:
        data = [generate(data, tmp_path / "again", ops=[again], n_aug=1, originals=originals).out]
    result = split(data if originals else [*data, SAMPLE / "val"], tmp_path / "out")
    sides = parts(tmp_path / "out")
    assert not borrowed_sentences(sides)
    assert {row["op"] for row in sides["train"]} == {"original", again or "typo", *["typo"] * originals}
    assert "no record" in summary_of(result)


def test_questions_on_borrowed_passages_do_not_chain_the_passages_together(tmp_path):
    originals = read_rows(trips(tmp_path / "a.jsonl"))
    moved = [
        row
        | {"id": f"{row['id']}-aug1", "op": "absent", "context": other["context"]}
        | {"meta": json.dumps({"made-from": {"passages": [other["passage_id"]]}})}
        for row, other in zip(originals, originals[2:], strict=False)
    ]
    split(save_jsonl(tmp_path / "b.jsonl", originals + moved), tmp_path / "out")
    sides = parts(tmp_path / "out")
    assert len(sides["val"]) == 8
    assert are_disjoint(sides, lambda row: row["context"])
    assert are_disjoint(sides, lambda row: row["source_id"])
    assert any(row["op"] == "absent" for row in sides["train"])


def test_copies_that_lost_their_op_column_are_not_held_out(tmp_path):
    rows = [question(f"q{n}", f"{FERRY} A large crowd waits on quiet pier number {n}.") for n in range(10)]
    generate(rows, tmp_path / "corpus")
    split(read_table(tmp_path / "corpus")[0].drop_columns(["op"]), tmp_path / "parts")
    assert [row["id"] == row["source_id"] for row in read_rows(tmp_path / "parts" / "val")] == [True] * 2
