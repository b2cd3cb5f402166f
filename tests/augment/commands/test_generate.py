import hashlib
import inspect
import json
import os
import subprocess
import sys

import polars
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest

from augment import Augmenter, AugmentOptions, check_options, preview
from augment.base.errors import AugmentError
from augment.commands.generate import generate
from augment.copying.copier import REVISION
from augment.corpus.schema import SCHEMA
from augment.parallel import tasks
from augment.reading import ReadOptions, open_source
from augment.writing import shards, write_corpus
from tests.augment.commands.test_validate_and_preview import rendered
from tests.augment.passages import (
    HARBOUR,
    HARBOUR_QUESTIONS,
    USE_SMALL_SHARDS,
    as_table,
    broken_spans,
    copies_of,
    file_hashes,
    passage_rows,
    read_rows,
    summary_of,
    use_small_shards,
    write_dataset,
    write_rows,
)
from tests.augment.reading.samples import question


@pytest.fixture
def data(tmp_path):
    return write_dataset(tmp_path / "harbour.jsonl")


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_each_question_is_copied_with_its_answers_and_its_origin(data, tmp_path, preset):
    result = generate(data, tmp_path / "out", preset=preset)
    rows = read_rows(tmp_path / "out")
    originals = {row["id"]: row for row in rows if row["op"] == "original"}

    assert (len(rows), len(originals), result.copies_made, result.copies_asked) == (180, 36, 48, 48)
    assert len({row["id"] for row in rows}) == result.rows == 180
    assert not broken_spans(rows)
    for row in rows:
        source = originals[row["source_id"]]
        assert row["answers"]["text"] == source["answers"]["text"]
        assert (row["context"] == source["context"]) == (row["op"] == "original")
        assert all(
            row[name] == source[name] for name in ("question", "passage_id", "domain", "labelled", "meta")
        )


def test_generate_writes_the_copies_that_a_preview_shows(tmp_path):
    data = write_rows(tmp_path / "one.jsonl", passage_rows(HARBOUR, HARBOUR_QUESTIONS))
    generate(data, tmp_path / "out", seed=7, originals=False)
    written = [(row["op"], row["context"]) for row in read_rows(tmp_path / "out") if row["source_id"] == "q0"]
    assert written == [(copy.op, copy.context) for copy in copies_of(HARBOUR, HARBOUR_QUESTIONS, seed=7)]


def test_the_manifest_describes_the_shards(data, tmp_path):
    generate(data, tmp_path / "out")
    manifest = json.loads((tmp_path / "out/manifest.json").read_text())
    on_disk = file_hashes(tmp_path / "out")
    ops = polars.read_parquet(tmp_path / "out/data")["op"].value_counts()

    assert set(on_disk) == {"manifest.json", "data/train-00000.parquet"}
    assert manifest["shards"][0]["sha256"] == on_disk["data/train-00000.parquet"]
    assert manifest["counts"]["by_op"] == manifest["counts"]["by_domain"]["harbour"] == dict(ops.iter_rows())
    assert pyarrow.dataset.dataset(tmp_path / "out/data").schema == SCHEMA


def test_hugging_face_datasets_opens_a_corpus(data, tmp_path):
    generate(data, tmp_path / "out")
    script = (
        "import datasets; rows = datasets.load_dataset('out')['train']; print(len(rows), rows[0]['answers'])"
    )
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=offline, capture_output=True, text=True
    )
    assert run.stdout.startswith("180 {'text': ['Maria Olsen']"), run.stderr


def test_workers_and_hash_seeds_change_no_byte(data, tmp_path, monkeypatch):
    use_small_shards(monkeypatch)
    assert generate(data, tmp_path / "one", workers=1).shards == 6
    script = f"{USE_SMALL_SHARDS}; import augment, sys; augment.generate(*sys.argv[1:], workers=2)"
    command = [sys.executable, "-c", script, data, tmp_path / "two"]
    subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": "123"}, check=True)
    assert file_hashes(tmp_path / "one") == file_hashes(tmp_path / "two")


def test_the_size_of_shards_and_row_groups_changes_no_row(data, tmp_path, monkeypatch):
    generate(data, tmp_path / "whole")
    monkeypatch.setattr(tasks, "BLOCK_WORK", 30_000)
    monkeypatch.setattr(shards, "ROW_GROUP_BYTES", 5_000)
    generate(data, tmp_path / "pieces")
    assert pq.read_metadata(tmp_path / "pieces/data/train-00000.parquet").num_row_groups > 20
    assert read_rows(tmp_path / "whole") == read_rows(tmp_path / "pieces")


def test_the_revision_rises_whenever_the_copies_change(data, tmp_path):
    digest = hashlib.sha256()
    for preset in ("default", "paper"):
        generate(data, tmp_path / preset, preset=preset)
        digest.update(
            json.dumps([(row["id"], row["context"]) for row in read_rows(tmp_path / preset)]).encode()
        )
    assert (REVISION, digest.hexdigest()[:12]) == (4, "ff37f285e77e")


def test_another_seed_gives_other_copies(data, tmp_path):
    for seed in (0, 1):
        generate(data, tmp_path / str(seed), seed=seed, originals=False)
    first, second = ({row["context"] for row in read_rows(tmp_path / name)} for name in "01")
    # A passage offers few swaps, so two seeds may agree on one.
    assert len(first & second) < len(first) / 4


def test_augmenting_a_corpus_again_repeats_no_id_and_no_copy(data, tmp_path):
    generate(data, tmp_path / "once", n_aug=2)
    generate(tmp_path / "once", tmp_path / "twice", n_aug=2)
    rows = read_rows(tmp_path / "twice")
    assert (
        len({row["id"] for row in rows}) == len({(row["context"], row["question"]) for row in rows}) == 36 * 9
    )
    assert len({row["source_id"] for row in rows}) == 36
    assert not broken_spans(rows)


def test_the_summary_says_what_could_not_be_made(tmp_path):
    rows = passage_rows("Paris", {"Where?": ["Paris"]}, "a") + passage_rows(
        "Paris really grew", {"Where?": ["Paris"]}, "b"
    )
    result = generate(write_rows(tmp_path / "tiny.jsonl", rows), tmp_path / "out", ops=["rd"])
    assert (result.copies_made, result.copies_asked) == (1, 8)
    assert "7 could not be made: 4 for want of a word that may change, and 3 because" in summary_of(result)


def test_rejected_records_are_listed_beside_the_corpus(tmp_path):
    rows = passage_rows(HARBOUR, HARBOUR_QUESTIONS)
    rows[0]["answers"]["text"] = ["nobody at all"]
    generate(write_rows(tmp_path / "bad.jsonl", rows), tmp_path / "out", read=ReadOptions(skip_invalid=True))
    assert json.loads((tmp_path / "out/rejected.jsonl").read_text())["id"] == "q0"


@pytest.mark.parametrize(
    "answers",
    [
        {"text": ["Maria Olsen"], "answer_start": [3]},
        {"text": ["today."], "answer_start": [-6]},
        {"text": ["The", "old"], "answer_start": [0]},
    ],
)
def test_the_writer_publishes_no_broken_span(data, tmp_path, answers):
    rows = passage_rows(HARBOUR, HARBOUR_QUESTIONS)
    rows[1]["answers"] = answers
    with open_source(data) as source, pytest.raises(AugmentError, match="question 'q1'"):
        write_corpus([as_table(rows)], tmp_path / "out", report=source.report, options={})
    assert not (tmp_path / "out/data").exists()


def test_the_writer_never_takes_old_rows_for_new_ones(data, tmp_path):
    table = as_table(passage_rows(HARBOUR, HARBOUR_QUESTIONS))
    with open_source(data) as source:
        write_corpus([table], tmp_path / "out", report=source.report, options={})
        with pytest.raises(AugmentError, match="--overwrite"):
            write_corpus([], tmp_path / "out", report=source.report, options={})
        write_corpus([], tmp_path / "out", report=source.report, options={}, overwrite=True)
    assert pq.read_table(tmp_path / "out/data") == SCHEMA.empty_table()


@pytest.mark.parametrize("name", ["robustqa/oodomain_train", "squad_dev.jsonl.gz"])
def test_public_data_gets_nearly_every_copy_and_no_broken_span(shared_data, tmp_path, name):
    result = generate(shared_data / name, tmp_path / "out")
    assert result.copies_made >= 0.97 * result.copies_asked
    assert not broken_spans(
        pq.read_table(tmp_path / "out/data", columns=["id", "context", "answers"]).to_pylist()
    )


def test_every_entry_takes_the_same_options_with_the_same_defaults():
    def defaults(function, *left_out):
        parameters = inspect.signature(function).parameters
        return {name: each.default for name, each in parameters.items() if name not in left_out}

    everything = defaults(generate, "data", "out", "overwrite", "progress")
    assert defaults(AugmentOptions).items() <= everything.items()
    assert defaults(check_options) | {"read": everything["read"]} == everything
    assert defaults(Augmenter) | {"workers": None, "ray": None} == everything
    assert check_options(preset="paper", originals=False) == AugmentOptions(preset="paper")


def test_a_protected_term_that_occurs_nowhere_is_reported(tmp_path):
    (tmp_path / "terms.txt").write_text("ferry\nhovercraft\n")
    result = generate([question()], tmp_path / "out", protect=tmp_path / "terms.txt")
    assert result.unseen_terms == ("hovercraft",)
    for shown in (result, preview([question()], options=result.options)):
        assert '1 term that the data never uses: "hovercraft".' in rendered(shown)


def test_unlabelled_text_that_no_operation_would_use_is_refused(tmp_path):
    with pytest.raises(AugmentError, match="absent"):
        generate([question()], tmp_path / "out", unlabelled=[{"text": "More."}])


def test_unlabelled_text_lends_passages_and_counts_as_an_input(tmp_path):
    lent = "The night bus does not leave in a storm."
    (tmp_path / "more").mkdir()
    (tmp_path / "more" / "notes.txt").write_text(lent)
    rows = [question(question="When does the ferry leave?")]
    options = {"ops": ["absent"], "n_aug": 1, "unlabelled": tmp_path / "more"}
    generate(rows, tmp_path / "out", **options)
    made = pq.read_table(tmp_path / "out" / "data").to_pylist()
    assert [(row["op"], row["context"]) for row in made[1:]] == [("absent", lent)]
    assert Augmenter(**options)(rows) == made
    shown = preview(rows, options=AugmentOptions(ops=["absent"]), unlabelled=tmp_path / "more")
    assert lent in rendered(shown)

    with pytest.raises(AugmentError, match="input"):
        generate(rows, tmp_path / "more", overwrite=True, **options)
    (tmp_path / "more" / "notes.txt").write_text(f"{lent} Nor in fog.")
    with pytest.raises(AugmentError, match="overwrite"):
        generate(rows, tmp_path / "out", **options)
