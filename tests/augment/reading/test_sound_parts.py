"""Reading a file in parts, here or in workers, gives the rows, report and errors of reading it whole."""

import gzip
import io
import json
import random
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from augment.base.errors import AugmentError
from augment.parallel.workers import LocalReaders
from augment.reading import ReadOptions, open_source, sound_parts
from augment.reading.checks import checker
from augment.reading.collector import Collector
from augment.reading.containers import parts
from augment.reading.sound_parts import map_here
from tests.augment.reading.samples import FERRY, HEADER, question, save_csv, save_json, save_jsonl

CASES = sorted(Path(__file__).with_name("cases").glob("[!.]*"))


def outcome(path, skip_invalid=False, map_parts=map_here):
    try:
        with open_source(path, ReadOptions(skip_invalid=skip_invalid), map_parts=map_parts) as source:
            report, rejected = source.report, io.BytesIO()
            report.write_rejected(rejected)
            tables = [table.to_pylist() for table in source.batches()]
            said = report.to_manifest(), report.notes, list(report.repairs), rejected.getvalue()
            return tables, said, report.made_ids, source.first_copy_number
    except AugmentError as error:
        return str(error)


def sound(count=400):
    return [question(f"q{n}", f"{FERRY} Trip {n // 2 % 70}.", question=f"When, {n}?") for n in range(count)]


@pytest.fixture
def same_in_parts(monkeypatch):
    """Compare the two ways of reading a file, and count the parts that were sound."""

    def compare(path, characters=10_000, map_parts=map_here, skipping=(False, True), patience=1000):
        whole = [outcome(path, skip) for skip in skipping]
        taken, add_part = [], Collector.add_part
        with monkeypatch.context() as patch:
            patch.setattr(parts, "PART_CHARACTERS", characters)
            patch.setattr(sound_parts, "_PATIENCE", patience)
            patch.setattr(Collector, "add_part", lambda *given: taken.append(add_part(*given)))
            assert [outcome(path, skip, map_parts) for skip in skipping] == whole
        return len(taken)

    return compare


CHANGES = {
    "an offset to repair": lambda row: row | question(row["id"], start=18),
    "a lost answer": lambda row: row | question(row["id"], answer="at noon"),
    "an id that is taken": lambda row: row | {"id": "q150"},
    "no id": lambda row: row | {"id": ""},
    "a copy's id": lambda row: row | {"id": "q1-aug7"},
    "a repeated row": lambda _: sound()[170] | {"voter": "b"},
    "a vote for no answer": lambda _: sound()[180] | {"answers": question(answer="")["answers"]},
    "a contradiction": lambda row: (
        sound()[190] | {"id": row["id"], "answers": question(answer="")["answers"]}
    ),
    "no answer": lambda row: row | {"answers": question(answer="")["answers"]},
    "a domain": lambda row: row | {"domain": "ferries"},
    "aliases": lambda row: row | {"aliases": ["dawn", "at dawn"]},
    "a passage file": lambda row: row | {"context": "the ferry and its times.txt", "answers": []},
    "half an emoji": lambda row: row | {"question": "When \ud83d?"},
    "another layout": lambda row: {"context": row.pop("context"), "qas": [row]},
    "no object": lambda _: 5,
}


@pytest.mark.parametrize("change", CHANGES)
def test_one_unusual_record_among_sound_parts(tmp_path, same_in_parts, change):
    (tmp_path / "the ferry and its times.txt").write_text(FERRY)
    rows = sound()
    rows[300] = CHANGES[change](rows[300])
    assert same_in_parts(save_jsonl(tmp_path / "a.jsonl", rows))


@pytest.mark.parametrize("seed", range(10))
def test_several_unusual_records(tmp_path, same_in_parts, seed):
    rng, rows = random.Random(seed), sound()
    for place in rng.sample(range(len(rows)), 6):
        rows[place] = rng.choice(list(CHANGES.values()))(rows[place])
    assert same_in_parts(save_jsonl(tmp_path / "a.jsonl", rows), rng.randrange(1000, 9000))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.name)
def test_each_case_with_a_record_to_a_part(same_in_parts, monkeypatch, path):
    monkeypatch.setattr(checker, "_FIRST_RECORDS", 1)
    same_in_parts(path, characters=1)


def test_each_kind_of_file_is_cut_and_keeps_its_row_numbers(tmp_path, same_in_parts, monkeypatch):
    rows = sound(700)
    rows[600]["answers"]["answer_start"] = [18]
    cells = [[*list(row.values())[:3], "at dawn", *row["answers"]["answer_start"]] for row in rows]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "a.parquet")
    assert same_in_parts(tmp_path / "a.parquet")
    assert same_in_parts(save_csv(tmp_path / "a.csv", [HEADER, *cells]))

    monkeypatch.setattr("augment.reading.limits.MAX_RECORD_CHARACTERS", 70_000)
    paragraphs = [{"context": row.pop("context"), "qas": [row]} for row in rows]
    for articles in ([{"paragraphs": [each]} for each in paragraphs], [{"paragraphs": paragraphs}]):
        assert same_in_parts(save_json(tmp_path / "a.json", {"data": articles}, indent=1))


def test_offsets_that_fit_by_chance_are_moved_in_a_sound_part_too(tmp_path, same_in_parts):
    rows = [question(f"q{n}", f"😀😀😀 {FERRY} {n}", start=24) for n in range(300)]
    rows += [question(f"r{n}", f"😀😀😀 no no {n}", answer="no", start=7) for n in range(100)]
    path = save_jsonl(tmp_path / "a.jsonl", rows)
    same_in_parts(path)
    assert outcome(path)[0][-1][-1]["answers"]["answer_start"] == [4]


def test_workers_read_what_one_process_does_up_to_where_the_file_is_cut_off(tmp_path, same_in_parts):
    rows = sound(2000)
    rows[900], rows[1200] = rows[500], rows[1200] | {"id": "q700"}
    packed = gzip.compress("".join(json.dumps(row) + "\n" for row in rows).encode())
    (tmp_path / "a.jsonl.gz").write_bytes(packed[:-1000])
    with LocalReaders(2) as readers:
        assert same_in_parts(tmp_path / "a.jsonl.gz", 30_000, readers, [True]) > 10
    assert "cut off" in outcome(tmp_path / "a.jsonl.gz")


@pytest.mark.parametrize("ahead", [0, 3])
def test_a_file_whose_parts_keep_failing_is_not_read_twice(tmp_path, same_in_parts, ahead):
    checked = []

    def reading_ahead(check, remaining):
        while batch := list(islice(remaining, 1 + ahead)):
            checked.extend(batch)
            yield from map_here(check, iter(batch))

    rows = [{name: row[name] for name in ("id", "context", "question")} for row in sound(1000)]
    same_in_parts(save_jsonl(tmp_path / "a.jsonl", rows), 10_000, reading_ahead, [False], patience=2)
    assert 0 < len(checked) <= 2 + ahead


def test_a_few_faults_do_not_stop_the_checking_of_parts(tmp_path, same_in_parts):
    rows = sound(2000)
    for place in range(150, len(rows), 500):
        rows[place] = CHANGES["an offset to repair"](rows[place])
    path = save_jsonl(tmp_path / "a.jsonl", rows)
    assert same_in_parts(path, 40_000, patience=2) == same_in_parts(path, 40_000) > 0


def test_a_parquet_dictionary_does_not_go_into_every_part(tmp_path, same_in_parts):
    """pandas saves a categorical column so, and Arrow gives each batch all of the column's values."""
    table = pa.Table.from_pylist([question(f"q{n}", f"{FERRY} {n:0500}") for n in range(1000)])
    pq.write_table(table, tmp_path / "plain.parquet")
    encoded = table.set_column(
        table.column_names.index("context"), "context", table["context"].dictionary_encode()
    )
    pq.write_table(encoded, tmp_path / "encoded.parquet")
    counts = [same_in_parts(tmp_path / f"{name}.parquet", 300_000) for name in ("plain", "encoded")]
    assert counts[0] == counts[1] > 0
