"""Whole runs with the further operations, and with a tagger."""

import hashlib
import html
import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

import cli
from augment import AugmentError, AugmentOptions, generate, preview, report, validate
from augment.options import OPERATIONS
from tests.augment.passages import (
    HARBOUR,
    HARBOUR_QUESTIONS,
    USE_SMALL_SHARDS,
    after_two_shards,
    changes,
    copies_of,
    file_hashes,
    passage_rows,
    read_rows,
    summary_of,
    use_small_shards,
    write_rows,
)

EVERY = {"ops": list(OPERATIONS), "n_aug": 16}
GULLS = "Gulls nest on the cliffs in Bergen. Children feed the gulls. Ivo Brandt, who fishes, hates it."


@pytest.fixture
def data(tmp_path):
    rows = passage_rows(HARBOUR, HARBOUR_QUESTIONS)
    rows += passage_rows(GULLS, {"Which birds <b>nest</b> there?": ["Gulls"]}, "g")
    rows += passage_rows(
        "Take aspirin for mild pain. Doctors give warfarin for clots.", {"For pain?": ["aspirin"]}, "d"
    )
    return write_rows(tmp_path / "in.jsonl", rows)


def test_workers_hash_seeds_and_a_restart_change_no_byte(data, tmp_path, monkeypatch):
    use_small_shards(monkeypatch)
    after_two_shards(monkeypatch, sys.exit)
    with pytest.raises(SystemExit):
        generate(data, tmp_path / "one", workers=1, **EVERY)
    result = generate(data, tmp_path / "one", workers=1, **EVERY)
    assert (result.kept, result.shards) == (2, 3)
    assert result.copies_made > 30

    script = f"{USE_SMALL_SHARDS}; import augment, sys; augment.generate(*sys.argv[1:], workers=2, **{EVERY})"
    command = [sys.executable, "-c", script, data, tmp_path / "two"]
    subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": "123"}, check=True)
    assert file_hashes(tmp_path / "one") == file_hashes(tmp_path / "two")


def test_the_revision_rises_whenever_these_copies_change(data, tmp_path):
    revision = generate(data, tmp_path / "out", **EVERY).manifest["made_by"]["revision"]
    rows = [(row["id"], row["context"], row["question"]) for row in read_rows(tmp_path / "out")]
    assert (revision, hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:12]) == (4, "237438bee6de")


def test_such_a_corpus_is_valid_and_can_be_augmented_again(data, tmp_path):
    generate(data, tmp_path / "first", **EVERY)
    generate(tmp_path / "first", tmp_path / "second", ops=list(OPERATIONS), n_aug=2)
    rows = read_rows(tmp_path / "second")
    assert len({row["id"] for row in rows}) == len(rows)
    assert len({(row["context"], row["question"]) for row in rows}) == len(rows)
    assert len({row["passage_id"] for row in rows}) == 3
    assert validate(tmp_path / "second").ok


def test_preview_and_report_show_the_new_questions(data, tmp_path):
    options = {"ops": ["reword", "cloze"], "n_aug": 3}
    result = generate(data, tmp_path / "out", **options)
    assert "by rewording questions" in summary_of(result)
    shown = summary_of(preview(data, options=AugmentOptions(**options)))
    page = report(tmp_path / "out", tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<b>nest" not in page
    rows = read_rows(tmp_path / "out")
    assert {row["op"] for row in rows} == {"original", "reword", "cloze"}
    for row in rows:
        assert row["question"] in shown
        assert row["question"] in html.unescape(page)


def test_preview_shows_a_crop_that_runs_past_its_excerpt(tmp_path):
    data = write_rows(
        tmp_path / "in.jsonl", passage_rows(f"{GULLS} " * 90 + HARBOUR, {"Who was asked?": ["Maria Olsen"]})
    )
    assert summary_of(preview(data, options=AugmentOptions(ops=["crop"], n_aug=3))).count("[-") >= 4


def save_tagger(folder, drugs=("aspirin", "warfarin")):
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns([{"label": "DRUG", "pattern": drug} for drug in drugs])
    pipeline.add_pipe("attribute_ruler").add([[{"LOWER": "difficult"}]], {"POS": "VERB"})
    pipeline.to_disk(folder)
    return folder


def test_a_tagger_finds_entities_that_rules_cannot_and_is_recorded(data, tmp_path):
    write_rows(
        data,
        [*map(json.loads, data.read_text().splitlines()), *passage_rows("Use the heparin.", {"?": []}, "h")],
    )
    tagger = save_tagger(tmp_path / "tagger", ("aspirin", "the heparin"))
    arguments = [
        "generate",
        str(data),
        "--out",
        str(tmp_path / "out"),
        "--ops",
        "entity",
        "--tagger",
        str(tagger),
    ]
    assert CliRunner().invoke(cli.qa_aug, arguments).exit_code == 0
    answers = {row["answers"]["text"][0] for row in read_rows(tmp_path / "out") if row["source_id"] == "d0"}
    assert answers == {"aspirin", "heparin"}
    assert json.loads((tmp_path / "out/manifest.json").read_text())["options"]["tagger"] == str(tagger)

    save_tagger(tagger)
    assert "tagger was" in CliRunner().invoke(cli.qa_aug, arguments).stderr


def test_a_tagger_keeps_synonyms_from_entities_and_other_parts_of_speech(tmp_path):
    def replaced(**options):
        return {
            old
            for old, _ in changes(HARBOUR, copies_of(HARBOUR, {"Why?": []}, ops=["sr"], alpha=1, **options))
        }

    assert replaced() - replaced(tagger=save_tagger(tmp_path, ["enormous"])) >= {"difficult", "enormous"}


@pytest.mark.parametrize(
    ("model", "remedy"),
    [
        ("en_absent_sm", "python -m spacy download en_absent_sm"),
        ("no/where", "no such folder"),
        ("pytest", "not a spaCy"),
    ],
)
def test_a_missing_tagger_gets_one_line(model, remedy, data, tmp_path):
    with pytest.raises(AugmentError, match=remedy) as caught:
        generate(data, tmp_path / "out", tagger=model)
    assert "\n" not in str(caught.value)
