"""`Augmenter` gives `generate`'s rows, as the kind of thing that it was given."""

import datetime
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from augment import Augmenter, AugmentError, ReadOptions, generate, read_table
from augment.corpus.schema import SCHEMA
from augment.reading.frames import as_rows
from tests.augment.reading.kinds import KINDS, dataset
from tests.augment.reading.samples import FERRY, question, spans

STORY = f"{FERRY} A large crowd waits on the quiet pier in Dover, and 12 small children wave to the captain."
OTHER = "The old bus from Leeds is slow. It stops at dawn beside a small market that opened in 1987."
ROWS = [
    question("q1", STORY, level=1),
    question("q2", OTHER, start=40, question="When does the bus stop?", level=2),
    question("q3", STORY, answer=None, question="Who steers?", level=3),
    question("q4", STORY, answer="at dusk", start=48, question="When does the ferry return?", level=4),
]
every_kind = pytest.mark.parametrize("make", KINDS.values(), ids=KINDS)


def rows_of(data):
    return [row for _, row in as_rows(data).items()]


def generated(data, out, **options):
    generate(data, out, workers=1, **options)
    return pq.read_table(out / "data").to_pylist()


def corpus_part(rows):
    return [{name: row[name] for name in SCHEMA.names} for row in rows]


@every_kind
def test_each_kind_comes_back_with_the_rows_that_generate_writes(tmp_path, make):
    given = make(ROWS)
    result = Augmenter(n_aug=3, seed=5)(given)
    assert type(result) is type(given)
    rows = rows_of(result)
    assert corpus_part(rows) == generated(ROWS, tmp_path, n_aug=3, seed=5)
    assert all(row["level"] == int(row["source_id"][1]) for row in rows)
    assert rows_of(given) == ROWS


@pytest.mark.parametrize(
    "options",
    [{"preset": "robust", "n_aug": 8}, {"ops": "entity,distract,cloze,typo", "n_aug": 8, "originals": False}],
    ids=str,
)
@pytest.mark.parametrize("kind", ["list", "table", "pandas"])
def test_operations_that_borrow_add_questions_and_take_answers_away(tmp_path, options, kind):
    flat = [
        {
            "qid": int(row["id"][1]),
            "passage": row["context"],
            "query": row["question"],
            "no_answer": not spans(row),
        }
        | dict(zip(["answer", "start"], [*spans(row), ("", -1)][0], strict=True))
        for row in ROWS
    ]
    rows = rows_of(Augmenter(**options)(KINDS[kind](flat)))
    assert corpus_part(rows) == generated(flat, tmp_path, **options)
    for row in rows:
        assert (row["qid"], row["passage"], row["query"]) == (row["id"], row["context"], row["question"])
        assert (row["answer"], row["start"]) == [*spans(row), ("", -1)][0]
        assert row["no_answer"] == (not spans(row))


@pytest.mark.parametrize("inclusive", [0, 1])
def test_ends_are_counted_as_the_user_counts_them(inclusive):
    row = {"context": STORY, "question": "Who?", "answer": "the captain", "start": STORY.index("the captain")}
    rows = Augmenter()([row | {"end": row["start"] + 11 - inclusive}])
    assert len({row["start"] for row in rows}) > 1
    assert {row["context"][row["start"] : row["end"] + inclusive] for row in rows} == {"the captain"}


def test_further_answers_and_ends_without_texts_follow_the_copy():
    start = STORY.index("the captain")
    row = {"context": STORY, "question": "Who?", "start": start}
    second = {"answer": "the captain", "answer 2": "captain", "start 2": start + 4}
    rows = Augmenter()([row | second])
    assert len({row["start 2"] for row in rows}) > 1
    assert all(row["context"].startswith(row["answer 2"], row["start 2"]) for row in rows)
    rows = Augmenter(read=ReadOptions(offsets="characters-inclusive"))([row | {"end": start + 10}])
    assert {row["context"][row["start"] : row["end"] + 1] for row in rows} == {"the captain"}


def test_a_table_and_a_polars_frame_keep_their_types():
    own = {
        "score": pa.array([Decimal("1.50"), None, None, Decimal("2.25")]),
        "seen": pa.array([datetime.datetime(2020, 1, 2)] * 4, pa.timestamp("ms", "UTC")),
        "small": pa.array([1, 2, None, 4], pa.uint8()),
        "raw": pa.array([b"\xff"] * 4),
        "kind": pa.array(list("abab")).dictionary_encode(),
        "view": pa.array(list("abcd"), pa.string_view()),
    }
    table = pa.table(dict(zip(ROWS[0], pa.Table.from_pylist(ROWS).columns, strict=True)) | own)
    result = Augmenter()(table)
    assert result.select(table.column_names).schema == table.schema
    assert result.select(own).to_pylist()[0] == table.select(own).to_pylist()[0]
    frame = pl.from_arrow(table)
    assert Augmenter()(frame).select(frame.columns).schema == frame.schema


def test_a_pandas_frame_keeps_its_types_and_its_named_index():
    frame = pd.DataFrame(
        {
            "context": pd.Categorical([STORY, STORY]),
            "question": ["When?", "Who?"],
            "answer": ["at dawn", None],
            "answer_start": pd.array([17, None], "Int16"),
            "title": pd.Categorical(["b", "b"], ["b", "a"], ordered=True),
            7: pd.to_datetime(["2020-01-02", None]),
        },
        pd.Index(["007", "008"], name="id"),
    )
    result = Augmenter(n_aug=1)(frame)
    assert result.index.tolist() == ["007", "008", "007-aug1", "008-aug1"]
    assert result["context"].dtype == "category"
    assert result.dtypes.iloc[1:6].tolist() == frame.dtypes.iloc[1:].tolist()
    assert result["answer_start"].isna().tolist() == [False, True] * 2


def test_python_values_and_arrays_stay_what_they_are():
    marker = object()
    assert all(row["own"] is marker for row in Augmenter()([ROWS[0] | {"own": marker}]))
    columns = KINDS["columns"](ROWS) | {"vector": np.eye(4, dtype=np.float16)}
    result = Augmenter()(columns)
    assert result["vector"].dtype == np.float16
    assert (result["vector"].argmax(axis=1) + 1).tolist() == result["level"]


def test_a_dataset_keeps_its_features_and_maps_in_two_processes():
    rows = [
        question(f"q{n}", f"{STORY} Trip {n}.", answer="at dawn" * (n > 1), level=n % 2) for n in range(8)
    ]
    given = dataset(rows).class_encode_column("level")
    augmenter = Augmenter(read=ReadOptions(blank_answers="unanswerable"))
    whole = augmenter(given)
    assert whole.features["level"] == given.features["level"]
    assert given.map(augmenter, batched=True, batch_size=2, num_proc=2).to_list() == whole.to_list()


def test_a_seed_in_the_call_and_pickling(tmp_path):
    (tmp_path / "terms.txt").write_text("crowd\n")
    augmenter = Augmenter(protect=tmp_path / "terms.txt")
    seeded = Augmenter(protect=tmp_path / "terms.txt", seed=1)(ROWS)
    first = augmenter(ROWS)
    assert augmenter(ROWS, seed=np.int64(1)) == seeded != first
    (tmp_path / "terms.txt").unlink()
    assert pickle.loads(pickle.dumps(augmenter))(ROWS) == augmenter(ROWS) == first


def test_a_result_can_be_read_and_augmented_again(tmp_path):
    once = Augmenter(n_aug=2)(pa.Table.from_pylist(ROWS))
    assert sorted(map(str, read_table(once)[0].to_pylist())) == sorted(
        map(str, corpus_part(once.to_pylist()))
    )
    assert corpus_part(Augmenter(n_aug=1)(once).to_pylist()) == generated(once, tmp_path, n_aug=1)


def test_bare_passages_get_questions_and_keep_their_columns():
    rows = Augmenter(ops=["cloze"])([{"text": STORY, "page": 1}, {"text": OTHER, "page": 2}])
    assert {(row["text"], row["page"], row["op"]) for row in rows} == {
        (STORY, 1, "cloze"),
        (OTHER, 2, "cloze"),
    }


def test_nested_questions_come_back_as_a_corpus_has_them(tmp_path):
    paragraphs = [{"context": STORY, "qas": [{key: ROWS[0][key] for key in ("id", "question", "answers")}]}]
    assert Augmenter()(paragraphs) == generated(paragraphs, tmp_path)


@every_kind
def test_bad_rows_are_refused_or_left_out(make):
    bad = question("bad", STORY, answer="by air", level=0)
    with pytest.raises(AugmentError, match="row 2"):
        Augmenter()(make([ROWS[0], bad]))
    lenient = Augmenter(n_aug=1, read=ReadOptions(skip_invalid=True))
    assert [row["id"] for row in rows_of(lenient(make([bad, ROWS[0]])))] == ["q1", "q1-aug1"]
    assert rows_of(lenient(make([bad]))) == []
    assert lenient.report.rejected_count == 1


def test_what_is_not_rows_or_a_seed_is_refused():
    assert Augmenter()([]) == []
    with pytest.raises(AugmentError, match="generate"):
        Augmenter()("train.json")
    with pytest.raises(AugmentError, match="seed"):
        Augmenter()(ROWS, seed=0.5)


def test_a_list_is_augmented_without_any_frame_library():
    program = f"import sys, augment; augment.Augmenter()({ROWS}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert {"pandas", "polars", "datasets", "spacy", "nltk"}.isdisjoint(loaded.stdout.split())


def test_an_answerable_column_follows_the_copies():
    rows = [
        {
            "context": "The ferry leaves at dawn. Its cabin is warm.",
            "question": "When does the ferry leave?",
            "answer": "dawn",
        },
        {
            "context": "The ferry is painted green. It has a crew of ten.",
            "question": "What colour is the ferry?",
            "answer": "green",
        },
    ]
    made = Augmenter(n_aug=1, ops=["absent"])([row | {"answerable": True} for row in rows])
    assert {(bool(row["answer"]), row["answerable"]) for row in made} == {(True, True), (False, False)}
