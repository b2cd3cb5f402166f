"""A corpus, and a table in its schema, are read a column at a time, and give what row by row gives."""

import subprocess
import sys

import polars as pl
import pyarrow as pa
import pytest

import augment
from augment.reading import ReadOptions, one_file, open_source, read_table, sound_rows, store, tables
from tests.augment.reading.samples import FERRY, question, refusal, save_jsonl


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two corpora of one file, whose ids and passages meet, and a corpus and a file that meet nothing."""
    folder = tmp_path_factory.mktemp("made")

    def save(name, prefix):
        rows = [question(f"{prefix}{n}", f"{FERRY} Trip {prefix}{n % 9}.", tag=n % 2) for n in range(30)]
        rows += [question(f"{prefix}-none", answer=None), question(f"{prefix}-more", aliases=["early"])]
        return save_jsonl(folder / name, rows)

    augment.generate(save("a.jsonl", "a"), folder / "eda", n_aug=2, workers=1)
    # A typo leaves the passage alone, so such a copy's rows belong beside the original's.
    augment.generate(folder / "a.jsonl", folder / "typo", n_aug=3, ops=["typo", "rs"], workers=1)
    augment.generate(folder / "a.jsonl", folder / "copies", n_aug=2, originals=False, workers=1)
    augment.generate(save("b.jsonl", "b"), folder / "other", n_aug=2, workers=1)
    save_jsonl(folder / "clash.jsonl", [question("a1", "The bus, too, is at dawn.")])
    return folder


def outcome(data, **options):
    try:
        with open_source(data, ReadOptions(**options)) as source:
            return list(source.batches()), source.report.to_manifest(), source.first_copy_number
    except augment.AugmentError as error:
        return str(error)


def row_by_row(monkeypatch, data, **options):
    with monkeypatch.context() as patch:
        patch.setattr(sound_rows, "_as_chunk", lambda batch: None)
        return outcome(data, **options)


def forbid_rows(monkeypatch):
    monkeypatch.setattr(one_file.FileChecker, "add", lambda *_: pytest.fail("a row was read by itself"))


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize(
    "names",
    [
        "typo",
        "eda other",
        "eda typo",
        "x=eda x=other",
        "x=eda y=eda",
        "b.jsonl eda",
        "eda a.jsonl",
        "a.jsonl copies",
        "a=b.jsonl eda a=clash.jsonl",
        "clash.jsonl a.jsonl copies",
    ],
)
def test_corpora_alone_together_and_among_files(made, monkeypatch, names, on_disk):
    monkeypatch.chdir(made)
    monkeypatch.setattr(tables, "TABLE_ROWS", 7)
    expected = row_by_row(monkeypatch, names.split())
    if on_disk:
        monkeypatch.setattr(store, "MEMORY_CHARACTERS", 3000)
    assert outcome(names.split()) == expected
    ids = pa.concat_tables(expected[0])["id"].to_pylist()
    assert len(set(ids)) == len(ids) == expected[1]["reading"]["questions"]


def test_sound_corpora_and_tables_are_not_read_row_by_row(made, monkeypatch):
    forbid_rows(monkeypatch)
    table, report = read_table([made / "typo", f"named={made / 'other'}"], ReadOptions({"context": "review"}))
    assert set(table["domain"].to_pylist()) == {"a", "named"}
    assert report.questions == len(table)
    for same in (table, pl.from_arrow(table), table.select(table.column_names[::-1])):
        assert read_table(same)[0] == table


@pytest.mark.parametrize(
    "change",
    [
        {"id": ""},
        {"id": " padded "},
        {"id": "a0"},
        {"title": None},
        {"context": " "},
        {"question": ""},
        {"answers": {"text": ["at dawn"], "answer_start": [18]}},
        {"answers": {"text": ["at dawn"], "answer_start": [-1]}},
        {"answers": {"text": ["at dawn"], "answer_start": [None]}},
        {"answers": {"text": ["at dawn"], "answer_start": []}},
        {"answers": {"text": [" "], "answer_start": [3]}},
        {"answers": {"text": ["at noon"], "answer_start": [17]}},
        {"answers": {"text": [], "answer_start": []}, "aliases": ["early"]},
        {"answers": {"text": [], "answer_start": []}, "labelled": False},
        {"answers": {"text": ["CANNOTANSWER"], "answer_start": [4]}, "context": "No. CANNOTANSWER"},
        {"labelled": False},
        {"aliases": ["at dawn"]},
        {"aliases": ["early", "early", " "]},
        {"domain": ""},
        {"source_id": "another"},
        {"passage_id": ""},
        {"op": ""},
        {"meta": '{"spaced": "\\u00e9"}'},
        {"meta": "a note"},
    ],
    ids=str,
)
def test_a_row_that_needs_mending_is_judged_as_in_any_file(made, monkeypatch, change):
    table, _ = read_table(made / "eda")
    rows = table.to_pylist()
    rows[2] |= change
    changed = pa.Table.from_pylist(rows, table.schema)
    assert outcome(changed) == row_by_row(monkeypatch, changed)


def test_rows_keep_their_numbers_after_a_sound_batch(made):
    table, _ = read_table(made / "eda")
    broken = pa.Table.from_pylist([table.to_pylist()[0] | {"id": "z", "question": " "}], table.schema)
    assert f"row {len(table) + 1}," in refusal(pa.concat_tables([table, broken]))


def test_a_corpus_is_read_without_pandas(made):
    program = "import sys, augment; augment.read_table(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", program, made / "eda", f"x={made / 'other'}"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert {"pandas", "polars", "datasets"}.isdisjoint(loaded)
