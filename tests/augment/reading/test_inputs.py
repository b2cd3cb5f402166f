"""Files, folders, URLs and corpora; domains and ids."""

import json
import os
import threading

import fsspec
import pytest

from augment.commands.convert import convert
from augment.reading import read_table
from tests.augment.reading.samples import question, read_rows, refusal, save_json, save_jsonl


def domains(data):
    return [row["domain"] for row in read_rows(data)]


@pytest.fixture
def corpus(tmp_path):
    convert(save_jsonl(tmp_path / "boats.jsonl", [question()]), tmp_path / "corpus")
    return tmp_path / "corpus"


def test_domains(tmp_path):
    names = [
        "xquad.en.json.gz",
        "a/train.json",
        "b/train.json",
        "c/dev-00000-of-00002.jsonl",
        "lang=de/x.json",
    ]
    paths = [str(save_jsonl(tmp_path / name, [question(name)])) for name in names]
    assert domains(paths) == ["xquad.en", "a/train", "b/train", "dev", "x"]
    assert domains([f"law={paths[1]}", f"all={tmp_path / 'b'}"]) == ["law", "all"]


def test_a_corpus_keeps_its_domain_unless_one_is_given(corpus):
    assert domains(corpus) == domains(corpus / "data") == ["boats"]
    assert domains(f"ships={corpus}") == ["ships"]


def test_a_file_named_twice_is_read_once(tmp_path):
    path = save_jsonl(tmp_path / "a.jsonl", [question()])
    assert len(read_rows([tmp_path, path])) == 1


def test_stray_files_in_a_folder_are_passed_over(tmp_path, corpus):
    (tmp_path / "README.md").write_text("context,question\nwords,words")
    (tmp_path / ".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    (tmp_path / "plot.png").write_bytes(b"\x89PNG\r\n\x1a\n\xff")
    (tmp_path / "predictions.csv").write_text("Id,Predicted\nq1,at dawn\n")
    save_json(tmp_path / "predictions.json", {"q1": "at dawn"})
    (tmp_path / "loop").symlink_to(tmp_path)
    table, report = read_table(tmp_path)
    assert len(table) == 1
    assert len(report.notes) == 4
    assert report.to_manifest() == read_table(tmp_path / "boats.jsonl")[1].to_manifest()


@pytest.mark.parametrize(
    "content", [b"question,answer\nWho?,Ana\n", b'{"data": [{"paragraphs": [', b"context,caf\xe9"]
)
def test_a_bad_data_file_in_a_folder_is_not_passed_over(tmp_path, content):
    save_jsonl(tmp_path / "good.jsonl", [question()])
    (tmp_path / "bad.csv").write_bytes(content)
    assert "bad.csv" in refusal(tmp_path)


def test_nothing_to_read(tmp_path):
    assert "no such file" in refusal(tmp_path / "typo.json")
    assert "no data files" in refusal(tmp_path)
    assert "holds no questions" in refusal(save_json(tmp_path / "a.json", {"data": []}))
    assert "cannot be opened" in refusal("nosuchscheme://bucket/a.json")


def test_urls(tmp_path, corpus):
    files, root = fsspec.filesystem("memory"), f"/{tmp_path.name}"
    files.put(str(corpus), f"{root}/corpus", recursive=True)
    files.put_file(str(tmp_path / "boats.jsonl"), f"{root}/raw/boats.jsonl")
    expected = read_rows(corpus)
    for name in ("corpus", "raw", "raw/boats.jsonl"):
        assert read_rows(f"memory:/{root}/{name}") == expected


def test_a_remote_error_of_any_class_is_explained(monkeypatch):
    def no_credentials(*_):
        raise RuntimeError("Unable to locate credentials")

    monkeypatch.setattr(type(fsspec.filesystem("memory")), "isfile", no_credentials)
    assert "cannot be reached (Unable to locate credentials)" in refusal("memory://bucket/a.json")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=save_jsonl, args=(tmp_path / "pipe", [question()]), daemon=True).start()
    assert len(read_rows(tmp_path / "pipe")) == 1


def with_version(corpus, version):
    manifest = corpus / "manifest.json"
    save_json(manifest, json.loads(manifest.read_text()) | {"format_version": version})


@pytest.mark.parametrize(
    ("spoil", "remedy"),
    [
        (lambda corpus: (corpus / ".unfinished").mkdir(), "unfinished corpus"),
        (lambda corpus: (corpus / "manifest.json").unlink(), "unfinished corpus"),
        (lambda corpus: (corpus / "manifest.json").write_text("{"), "damaged"),
        (lambda corpus: (corpus / "data/train-00000.parquet").unlink(), "missing"),
        (lambda corpus: (corpus / "data/train-00000.parquet").write_bytes(b"PAR1"), "damaged"),
        (lambda corpus: (corpus / "data/train-00001.parquet").touch(), "not in manifest.json"),
        (lambda corpus: with_version(corpus, 2), "Upgrade"),
    ],
)
def test_a_spoiled_corpus_is_refused_even_with_skip_invalid(corpus, spoil, remedy):
    spoil(corpus)
    assert remedy in refusal(corpus, skip_invalid=True)


def test_repeated_and_missing_ids_become_stable_and_unique(tmp_path):
    other = question("same", context="Other boats at dawn.", start=12)
    others = [other | {"question": text} for text in ("When?", "How early?")]
    rows = [question("same"), other, *others, question(None), question(None, question="How early?")]
    table, report = read_table(save_jsonl(tmp_path / "a.jsonl", rows))
    ids = table["id"].to_pylist()
    assert len(set(ids)) == 6
    assert ids == table["source_id"].to_pylist()
    assert [json.loads(meta).get("original_id") for meta in table["meta"].to_pylist()] == [None] * 3 + [
        "same"
    ] * 3
    assert [entry["id"] for entry in report.to_manifest()["renamed_ids"]] == ids[3:]

    fewer = read_rows(save_jsonl(tmp_path / "a.jsonl", [question(None), question("same"), other]))
    assert {row["id"] for row in fewer} < set(ids)


def test_a_copy_follows_its_renamed_original(tmp_path):
    def rows(domain):
        fields = {"domain": domain, "source_id": "q1", "passage_id": domain, "labelled": True, "meta": "{}"}
        return [question("q1", op="original", **fields), question("q1-1", op="rd", **fields)]

    result = read_rows(save_jsonl(tmp_path / "a.jsonl", rows("en") + rows("de")))
    by_id = {row["id"]: row for row in result}
    assert len(by_id) == 4
    assert all(by_id[row["source_id"]]["domain"] == row["domain"] for row in result)
