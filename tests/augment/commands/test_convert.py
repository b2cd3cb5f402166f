import gzip
import json

import fsspec
import pytest

from augment import AugmentError, ReadOptions, convert, generate
from tests.augment.reading.samples import FERRY, question, read_rows, save_jsonl


@pytest.fixture
def boats(tmp_path):
    rows = [
        question("a", title="Boats", aliases=["early"], stars={"given": 4.5}, big=2**70),
        question("b", answer="", title="Other title"),
        question("c", " Café 🎉\r\nopens\u2028 soon, after the long winter ends. ", " Café ", 0),
        question("a", answer="ferry", start=34, question="What leaves?")
        | {"answers": {"text": ["ferry"] * 3, "answer_start": [34, 4, 34]}},
    ]
    return save_jsonl(tmp_path / "boats.jsonl", rows)


@pytest.mark.parametrize("to", ["squad", "jsonl", "mrqa", "parquet"])
def test_a_round_trip_loses_nothing(tmp_path, boats, to):
    unlabelled = save_jsonl(tmp_path / "unseen.jsonl", [question("u", answer="")])
    generate([boats, unlabelled], tmp_path / "corpus")
    expected = read_rows(tmp_path / "corpus")
    assert {row["labelled"] for row in expected} == {True, False}
    assert len({row["op"] for row in expected}) > 1

    convert(tmp_path / "corpus", tmp_path / "there", to=to)
    convert(tmp_path / "there", tmp_path / "back")
    assert read_rows(tmp_path / "back") == expected


def test_other_tools_can_read_the_squad_file(tmp_path, boats):
    convert(boats, tmp_path / "out.json.gz")
    document = json.loads(gzip.decompress((tmp_path / "out.json.gz").read_bytes()))
    first, second = (article["paragraphs"][0] for article in document["data"][:2])
    assert (document["version"], document["data"][0]["title"], first["context"]) == ("v2.0", "Boats", FERRY)
    assert first["qas"][0]["answers"] == [{"text": "at dawn", "answer_start": 17}]
    assert (first["qas"][0]["is_impossible"], second["qas"][0]["is_impossible"]) == (False, True)


def test_other_tools_can_read_the_mrqa_file(tmp_path, boats):
    convert(boats, tmp_path / "out.jsonl", to="mrqa")
    header, passage, *_ = map(json.loads, (tmp_path / "out.jsonl").read_bytes().splitlines())
    assert header["header"]["dataset"] == "boats"
    assert passage["qas"][0]["answers"] == ["at dawn", "early"]
    assert passage["qas"][0]["detected_answers"] == [
        {"text": "at dawn", "char_spans": [[17, 23]], "token_spans": [[3, 4]]}
    ]
    assert passage["context_tokens"][3:5] == [["at", 17], ["dawn", 20]]


def test_parquet_is_a_corpus_whatever_it_is_called(tmp_path, boats):
    convert(boats, tmp_path / "out.parquet")
    assert (tmp_path / "out.parquet/manifest.json").is_file()


def test_nothing_is_replaced_without_overwrite_and_an_input_never(tmp_path, boats):
    out, link, before = tmp_path / "out.jsonl", tmp_path / "link.jsonl", boats.read_bytes()
    out.write_text("mine")
    with pytest.raises(AugmentError, match="--overwrite"):
        convert(boats, out)
    assert out.read_text() == "mine"
    convert(boats, out, overwrite=True)
    assert len(read_rows(out)) == 4

    link.symlink_to(boats)
    convert(boats, tmp_path / "corpus")
    for data, target in (
        (boats, boats),
        (boats, link),
        (tmp_path / "corpus", tmp_path / "corpus/manifest.json"),
    ):
        with pytest.raises(AugmentError, match=r"replace an input|belongs to a corpus"):
            convert(data, target, overwrite=True)
    assert boats.read_bytes() == before


def test_a_failed_write_keeps_the_old_file(tmp_path, boats, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    out = tmp_path / "out.json"
    out.write_text("mine")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(AugmentError, match="No space left"):
        convert(boats, out, overwrite=True)
    assert (out.read_text(), sorted(tmp_path.iterdir())) == ("mine", [boats, out])


def test_rejected_records_are_listed_beside_a_single_file(tmp_path):
    path = save_jsonl(tmp_path / "a.jsonl", [question(), question("bad", answer="noon")])
    convert(path, tmp_path / "out.json", read=ReadOptions(skip_invalid=True))
    assert json.loads((tmp_path / "out.json.rejected.jsonl").read_text())["id"] == "bad"


def test_a_url_as_output(tmp_path, boats):
    url = f"memory://{tmp_path.name}/out.jsonl"
    convert(boats, url)
    assert fsspec.filesystem("memory").isfile(url)
    assert read_rows(url) == read_rows(boats)
