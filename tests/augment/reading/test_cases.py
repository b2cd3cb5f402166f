"""Each file in cases/ is one kind of trouble; expected.json gives the right outcome for it."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner

from cli import qa_aug
from tests.augment.reading.samples import spans

CASES = Path(__file__).parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


def having(outcome):
    return [name for name, case in EXPECTED.items() if case["outcome"] == outcome]


def generate(name, out, *options):
    arguments = ["generate", str(CASES / name), "--out", str(out), *options]
    return CliRunner().invoke(qa_aug, arguments, catch_exceptions=False)


def original_answers(out, key="id"):
    rows = pq.read_table(out / "data").to_pylist()
    assert len({row["id"] for row in rows}) == len(rows)
    assert all(row["context"].startswith(text, start) for row in rows for text, start in spans(row))
    return {row[key]: [list(span) for span in spans(row)] for row in rows if row["op"] == "original"}


def test_every_file_has_an_expectation():
    assert {path.name for path in CASES.glob("[!.]*")} == {*EXPECTED, "expected.json"}


@pytest.mark.parametrize("name", having("ok"))
def test_a_usable_file_becomes_a_corpus(name, tmp_path):
    case, out = EXPECTED[name], tmp_path / "out"
    assert generate(name, out).exit_code == 0
    assert original_answers(out, case.get("keyed_by", "id")) == case["answers"]
    manifest = json.loads((out / "manifest.json").read_text())
    if "repaired" in case:
        key = {row["id"]: row[case.get("keyed_by", "id")] for row in pq.read_table(out / "data").to_pylist()}
        assert {key[repair["id"]] for repair in manifest["repairs"]} == set(case["repaired"])


@pytest.mark.parametrize("name", having("refuse"))
def test_a_bad_file_is_refused_with_nothing_written(name, tmp_path):
    result = generate(name, tmp_path / "out")
    assert result.exit_code == 1
    assert all(word in result.stderr for word in EXPECTED[name]["mentions"])
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", having("refuse"))
def test_skip_invalid_keeps_the_sound_questions(name, tmp_path):
    case, out = EXPECTED[name], tmp_path / "out"
    result = generate(name, out, "--skip-invalid")
    if not case["answers"]:
        assert result.exit_code == 1
        assert not out.exists()
        return
    assert original_answers(out) == case["answers"]
    rejected = [json.loads(line) for line in (out / "rejected.jsonl").read_text().splitlines()]
    assert len(rejected) == case["questions"] - len(case["answers"])
    assert all(entry["id"] and entry["reason"] and entry["record"]["question"] for entry in rejected)
