"""Several annotations of one question become one question, and the majority says if it has an answer."""

import json
import random

import numpy as np
import pytest

from augment import convert
from augment.reading import ReadOptions, read_table, spool
from augment.reading.checks.repeats import with_repeats
from augment.reading.records import Record
from tests.augment.reading.samples import (
    FERRY,
    by_question,
    notes,
    question,
    read_rows,
    refusal,
    save_csv,
    save_json,
    save_jsonl,
    spans,
)

HEADER = ["context", "question", "answer"]


def sheet(tmp_path, *answers):
    rows = [[FERRY, "When?" + " " * (n % 2), answer] for n, answer in enumerate(answers)]
    return save_csv(tmp_path / "a.csv", [HEADER, rows[0], [FERRY, "What?", "dusk"], *rows[1:]])


@pytest.mark.parametrize(
    ("answers", "expected"),
    [
        (["dawn", "at dawn", "Dawn."], ["dawn", "at dawn"]),
        (["", "dawn"], ["dawn"]),
        (["dawn", "", "N/A"], []),
        (["", "at noon", ""], []),
        (["dawn | at dawn", "", ""], []),
    ],
)
def test_rows_vote(tmp_path, answers, expected):
    assert by_question(sheet(tmp_path, *answers)) == {"When?": expected, "What?": ["dusk"]}
    assert "1 question had several rows" in notes(tmp_path / "a.csv")


def test_a_split_vote_is_reported_and_no_rows_field_is_lost(tmp_path):
    rows = [[*HEADER, "by"], [FERRY, "When?", "dawn", "Ana"], [FERRY, "When?", "", "Bo"]]
    path = save_csv(tmp_path / "a.csv", rows)
    assert "votes both for an answer and for none" in notes(path)
    assert json.loads(read_rows(path)[0]["meta"]) == {"by": "Ana", "other_annotations": [{"by": "Bo"}]}


def test_rows_with_different_ids_stay_apart_and_a_contradiction_is_reported(tmp_path):
    path = save_jsonl(tmp_path / "a.jsonl", [question("a"), question("b"), question("c", answer="")])
    assert [len(spans(row)) for row in read_rows(path)] == [1, 1, 0]
    assert "has one under another id (first: line 3)" in notes(path)
    assert not notes(save_jsonl(path, [question("a"), question("b")]))


@pytest.mark.parametrize(
    "broken",
    [
        {"text": "at noon", "answer_start": 3},
        {"text": "dusk", "answer_start": "late"},
        {"text": "", "answer_start": None, "answer_category": "YES"},
    ],
)
@pytest.mark.parametrize("in_one_row", [True, False])
def test_a_sound_answer_beside_a_broken_one_is_kept_on_request(tmp_path, broken, in_one_row):
    lists = [[broken], [{"text": "at dawn", "answer_start": 17}]]
    rows = [question(answers=own) for own in ([lists[0] + lists[1]] if in_one_row else lists)]
    path = save_jsonl(tmp_path / "a.jsonl", rows)
    assert "other answers are sound" in refusal(path)
    table, report = read_table(path, ReadOptions(skip_invalid=True))
    assert ([spans(row) for row in table.to_pylist()], report.rejected_count) == ([[("at dawn", 17)]], 1)


@pytest.mark.parametrize(
    ("marker", "tied"), [("CANNOTANSWER", []), ("ANSWERNOTFOUND", ["at dawn"]), ("[NO_ANSWER]", ["at dawn"])]
)
@pytest.mark.parametrize("in_one_row", [True, False])
def test_a_tie_keeps_the_answer_except_in_quac_and_the_marker_goes(tmp_path, marker, tied, in_one_row):
    lists = [[{"text": "at dawn", "answer_start": 17}], [{"text": marker, "answer_start": len(FERRY) + 1}]]
    rows = [
        question(context=f"{FERRY} {marker}", answers=own)
        for own in ([lists[0] + lists[1]] if in_one_row else lists)
    ]
    (row,) = read_rows(save_jsonl(tmp_path / "a.jsonl", rows))
    assert (row["context"], row["answers"]["text"], row["labelled"]) == (FERRY, tied, True)


def test_a_selection_that_ran_into_the_marker_loses_it(tmp_path):
    row = question(context=f"{FERRY} ANSWERNOTFOUND", answer="dusk. ANSWERNOTFOUND", start=51)
    assert spans(read_rows(save_jsonl(tmp_path / "a.jsonl", [row]))[0]) == [("dusk.", 51)]


@pytest.mark.parametrize("to", ["parquet", "jsonl", "squad", "mrqa"])
def test_a_corpus_and_its_exports_are_never_second_guessed(tmp_path, to):
    own = {"domain": "d", "passage_id": "p", "op": "original", "labelled": True, "meta": "{}"}
    rows = [
        question("a", f"{FERRY} ANSWERNOTFOUND", "err", 5),
        question("b", f"{FERRY} ANSWERNOTFOUND", "err", 5),
        question("c", "notes/kettle.txt", "ettl", 7, question="7"),
        question("d", "A | B; N/A", " N/A", 6),
    ]
    path = save_jsonl(tmp_path / "a.jsonl", [row | own | {"source_id": row["id"]} for row in rows])
    convert(path, tmp_path / "out", to=to)
    assert [{name: row[name] for name in rows[0]} for row in read_rows(tmp_path / "out")] == rows


def test_rows_with_some_of_a_corpus_columns_keep_them(tmp_path):
    rows = [question("a", domain="boats"), question("b", answer="", labelled=False, domain="ships")]
    read = read_rows(save_jsonl(tmp_path / "a.jsonl", rows))
    assert [(row["domain"], row["labelled"], row["source_id"], row["op"]) for row in read] == [
        ("boats", True, "a", "original"),
        ("ships", False, "b", "original"),
    ]


def test_scattered_annotations_meet_even_when_they_wait_on_disk(tmp_path, monkeypatch):
    rows = [
        question(None, f"{FERRY} {n % 7}", *answer, question=f"Trip {n}?")
        for n in range(100)
        for answer in (("at dawn", 17), ("dawn", 20), ("", 0))
    ]
    random.Random(0).shuffle(rows)
    monkeypatch.setattr(spool, "MEMORY_CHARACTERS", 5_000)
    read = by_question(save_json(tmp_path / "a.json", rows))
    assert [sorted(texts) for texts in read.values()] == [["at dawn", "dawn"]] * 100


def test_questions_that_only_share_a_hash_stay_apart():
    records = [Record("", "", "", FERRY, text, [], None, None, [], "{}", None) for text in "ABA"]
    groups = with_repeats(lambda _: enumerate(records), np.zeros(3, np.int64))
    assert [(first.question, len(later)) for _, first, later in groups] == [("A", 1), ("B", 0)]
