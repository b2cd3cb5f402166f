"""Inputs that do not fit in memory give the same rows, and inputs past a limit are refused quickly."""

import gzip
import json
import pickle
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from itertools import groupby

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from augment.reading import limits, open_source, read_table, spool, store, tables
from augment.reading.layouts.rows import ColumnProblem
from augment.reading.records import Answer, Lineage, Record, pack, unpack
from tests.augment.reading.samples import (
    FERRY,
    HEADER,
    question,
    read_rows,
    read_spans,
    refusal,
    save_csv,
    save_json,
    save_jsonl,
)


def scattered(count):
    return [question(f"q{n % 550}", f"{FERRY} Trip {n % 70}.", start=17 + n % 2) for n in range(count)]


def test_spilling_to_disk_changes_nothing_and_leaves_nothing(tmp_path, monkeypatch):
    path = save_jsonl(tmp_path / "a.jsonl", scattered(600))
    monkeypatch.setattr(tables, "TABLE_ROWS", 50)
    with open_source(path) as source:
        expected, manifest = list(source.batches()), source.report.to_manifest()
        assert not source.is_large

    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    monkeypatch.setattr(spool, "MEMORY_CHARACTERS", 9_000)
    monkeypatch.setattr(spool, "CHUNK_CHARACTERS", 3_000)
    monkeypatch.setattr(store, "MEMORY_CHARACTERS", 90_000)
    with open_source(path) as source:
        assert source.is_large
        assert list(source.batches()) == list(source.batches()) == expected
        assert source.report.to_manifest() == manifest
        assert not list(scratch.iterdir())
    assert read_table(path)[0] == pa.concat_tables(expected)

    runs = [context for table in expected for context, _ in groupby(table["context"].to_pylist())]
    assert runs == [f"{FERRY} Trip {n}." for n in range(70)]
    assert max(map(len, expected)) <= 50


def test_every_field_of_a_record_survives_the_disk():
    answers, lineage = [Answer("a", 1, 2, "fault")], Lineage("source", "passage", "op")
    record = Record("place", "id", "title", "context", "question", answers, False, True, ["b"], "{}", lineage)
    record = replace(record, domain="domain", annotators=3, counts_utf16=True, retrieved=True)
    results = [record, replace(record, answers=None, lineage=None), ColumnProblem("place", "id", "why", "{}")]
    restored = [unpack(pickle.loads(pickle.dumps(pack(result)))) for result in results]
    assert list(map(repr, restored)) == list(map(repr, results))


def test_a_passage_that_went_to_disk_in_parts_is_measured_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MEMORY_CHARACTERS", 3_000)
    monkeypatch.setattr(limits, "MAX_PASSAGE_TIMES_QUESTIONS", 20 * len(FERRY))
    rows = [question(f"q{n}", f"{FERRY} {n % 2}") for n in range(50)]
    message = refusal(save_jsonl(tmp_path / "a.jsonl", rows))
    assert "too many questions" in message
    assert "q0" in message


def test_shared_contexts_are_held_once_and_change_no_row(tmp_path):
    with open_source(save_jsonl(tmp_path / "a.jsonl", scattered(600))) as source:
        (plain,), (shared,) = source.batches(), source.batches(shared_contexts=True)
    assert len(shared["context"].chunk(0).dictionary) == 70
    assert shared.to_pylist() == plain.to_pylist()


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("shape", ["rows", "wrapped rows", "many articles", "one article"])
def test_a_document_larger_than_a_record_is_read_in_parts(tmp_path, monkeypatch, shape, indent):
    paragraphs = [{"context": row.pop("context"), "qas": [row]} for row in scattered(80)]
    document = {
        "rows": scattered(80),
        "wrapped rows": {"data": scattered(80), "version": 1},
        "many articles": {
            "version": 1.25,
            "data": [{"title": "T", "paragraphs": [each]} for each in paragraphs],
        },
        "one article": {"data": [{"paragraphs": paragraphs, "title": "After its paragraphs"}]},
    }[shape]
    path = save_json(tmp_path / "a.json", document, indent=indent)
    expected = read_rows(path)
    monkeypatch.setattr(limits, "MAX_RECORD_CHARACTERS", 700)
    monkeypatch.setattr("augment.reading.containers.detect._HEAD_SIZE", 10)
    assert read_rows(path) == expected

    text = path.read_text()[:-30]
    path.write_text(text)
    assert f"cut off or invalid at line {text.count(chr(10)) + 1} " in refusal(path)


def test_a_line_holds_one_value_and_any_white_space(tmp_path):
    first, second, third = (json.dumps(question(f"q{n}")) for n in range(3))
    (tmp_path / "a.jsonl").write_text(f"{first} \t\n {second}\r\n{third}")
    assert len(read_rows(tmp_path / "a.jsonl")) == 3
    (tmp_path / "a.jsonl").write_text(f"{first}\n{second}{third}\n")
    assert "line 2: the line is cut off or is not valid JSON (Extra data" in refusal(tmp_path / "a.jsonl")


def test_a_passage_of_a_million_characters(tmp_path):
    context = "é " * 500_000 + FERRY
    row = question(context=context, start=1_000_017)
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "a.parquet")
    save_jsonl(tmp_path / "a.jsonl", [row])
    save_csv(tmp_path / "a.csv", [HEADER, ["q1", context, "When?", "at dawn", 1_000_017]])
    assert [read_spans(path) for path in tmp_path.iterdir()] == [{"q1": [("at dawn", 1_000_017)]}] * 3


@pytest.mark.parametrize(
    ("start", "filler", "limit"),
    [
        (b'{"context": "', b"a", "for one record"),
        (b'{"context": "a", "question": "b"}\n{"context": "', b"a", "for one record"),
        pytest.param(b'context,question\n"', b"a" * 99 + b"\n", "for one record", id="open quote"),
        (b"", b"[", "nested deeper"),
        (b'{"a":', b'{"a":', "nested deeper"),
        (b"context,question\n", b",\n", "blank lines"),
        (b'{"context": "a", "question": "b"}\n', b"{}\n", "unusable records"),
        (b"[", b" ", "for one record"),
    ],
)
def test_a_small_gzip_file_that_expands_without_end(tmp_path, start, filler, limit):
    megabyte = gzip.compress(filler * (2**20 // len(filler)))
    (tmp_path / "a.gz").write_bytes(gzip.compress(start) + megabyte * 4000)
    assert limit in refusal(tmp_path / "a.gz", skip_invalid=True)


def test_the_limit_on_unusable_records_counts_those_that_fail_a_check(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNUSABLE_RECORDS", 10)
    bad = [question(f"q{n}", answer="at noon") for n in range(15)]
    assert "10 unusable records in a row" in refusal(
        save_jsonl(tmp_path / "a.jsonl", [question("a"), *bad]), skip_invalid=True
    )
    assert read_rows(save_jsonl(tmp_path / "a.jsonl", [*bad[:8], question("a"), *bad[8:]]), skip_invalid=True)


def test_nesting_in_an_extra_field(tmp_path):
    def nested(depth):
        return [nested(depth - 1)] if depth else 0

    assert read_rows(save_jsonl(tmp_path / "a.jsonl", [question(extra=nested(limits.MAX_NESTING))]))
    assert "nested deeper" in refusal(save_jsonl(tmp_path / "a.jsonl", [question(extra=nested(300))]))


def test_files_that_expand_too_far(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREELY_EXPANDED_BYTES", 1000)
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", "a" * 5_000_000)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"context,question\n" + b"a" * 5_000_000))
    table = pa.Table.from_pylist([question(context="a" * 5_000_000)])
    pq.write_table(table, tmp_path / "a.parquet", compression="zstd")
    assert all("expands past" in refusal(path) for path in tmp_path.iterdir())


@pytest.mark.parametrize("passages", [1, 2])
def test_a_passage_with_too_many_questions_for_its_length(tmp_path, monkeypatch, passages):
    monkeypatch.setattr(limits, "MAX_PASSAGE_TIMES_QUESTIONS", 1000)
    rows = [question(f"q{n}", f"{FERRY} {n % passages}") for n in range(50)]
    assert "too many questions" in refusal(save_jsonl(tmp_path / "a.jsonl", rows))


@pytest.mark.parametrize(("function", "also"), [("validate", ["pyarrow.compute"]), ("read_table", [])])
def test_reading_json_loads_no_heavy_library(tmp_path, function, also):
    program = f"import sys, augment; augment.{function}(sys.argv[1]); print(*sys.modules)"
    path = save_jsonl(tmp_path / "a.jsonl", [question()])
    loaded = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True, check=True)
    assert {"pandas", "polars", "openpyxl", "fsspec", *also}.isdisjoint(loaded.stdout.split())
