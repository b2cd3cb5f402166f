"""Passages that have no questions."""

import gzip
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from augment import AugmentError, ReadOptions, generate, read_passages, read_table, validate
from augment.corpus.schema import passage_id
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, passage_rows, read_rows, write_rows

PROSE = 'The café opened\nin 1887.\n \n\n[1] It sold "tea, and cake.\n'
PARAGRAPHS = ["The café opened in 1887.", '[1] It sold "tea, and cake.']


def contexts(data, **options):
    return read_passages(data, ReadOptions(**options))["context"].to_pylist()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", PROSE.encode()),
        ("a.TXT", PROSE.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.txt", PROSE.replace("\n", "\r").replace("The ", "The\u00a0").encode()),
        ("a.txt.gz", gzip.compress(PROSE.encode())),
        ("a.txt", f"{PROSE}\n{PROSE}".encode()),
        ("a.md", PROSE.encode("utf-8-sig")),
    ],
)
def test_paragraphs_become_distinct_passages(name, content, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert read_passages(tmp_path / name).to_pylist() == [
        {"domain": "a", "title": "a", "context": text, "passage_id": passage_id(text)} for text in PARAGRAPHS
    ]


def test_long_lines_are_paragraphs_without_blank_lines(tmp_path):
    (tmp_path / "a.txt").write_text(f"{HARBOUR}\n{HARBOUR.upper()}\n")
    assert contexts(tmp_path / "a.txt") == [HARBOUR, HARBOUR.upper()]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_another_encoding_must_be_named(name, encoding, tmp_path):
    (tmp_path / name).write_bytes(PROSE.encode(encoding))
    with pytest.raises(AugmentError, match=f"{name}.*--encoding"):
        read_passages(tmp_path / name)
    assert contexts(tmp_path / name, encoding=encoding) == PARAGRAPHS


@pytest.mark.parametrize("name", ["a.txt", "a.md"])
def test_wrapped_chinese_gains_no_space(name, tmp_path):
    (tmp_path / name).write_text("老港\n口，\n很忙。\nIt was.", encoding="utf-8")
    assert contexts(tmp_path / name) == ["老港口，很忙。 It was."]


def test_markdown_loses_its_markup(tmp_path):
    page = "---\ntitle: x\n---\n# The *pier*\n\nSee [the **plan**](p.md).\n\n"
    page += "```\ncode\n```\n\n|a|\n|-|\n|1|\n\n- one\n- two<br>more\n"
    (tmp_path / "a.md").write_text(page)
    table = read_passages(tmp_path / "a.md")
    assert table["context"].to_pylist() == ["See the plan.", "one\ntwo more"]
    assert set(table["title"].to_pylist()) == {"The pier"}


def test_a_folder_of_documents_is_one_domain_until_it_holds_questions(tmp_path):
    folder = tmp_path / "manuals"
    folder.mkdir()
    for name in ("README.md", "guide.md", "notes.txt"):
        (folder / name).write_text(f"Words of {name}")
    (folder / "logo.png").write_bytes(b"\x89PNG\xff")
    assert contexts(folder) == ["Words of guide.md", "Words of notes.txt"]
    assert set(read_passages(folder)["domain"].to_pylist()) == {"manuals"}

    write_rows(folder / "questions.txt", passage_rows(HARBOUR, HARBOUR_QUESTIONS))
    assert contexts(folder) == [HARBOUR]
    assert contexts([folder / "guide.md", folder]) == ["Words of guide.md", HARBOUR]
    assert contexts([folder, folder / "guide.md", folder / "notes.txt"])[1:] == [
        "Words of guide.md",
        "Words of notes.txt",
    ]
    assert len(read_table(folder)[0]) == 3


@pytest.mark.parametrize("name", ["a.md", "a.text"])
def test_a_corpus_among_the_documents_that_it_was_made_from_is_passed_over(name, tmp_path):
    (tmp_path / name).write_text(HARBOUR)
    first, again = (generate(tmp_path, tmp_path / "out", ops="cloze") for _ in range(2))
    assert (again.kept, again.rows) == (1, first.rows)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/fd")
@pytest.mark.parametrize("line", ['{"text": "One."}', '{"context": "One.", "question": "Why?"}'])
def test_a_pipe_is_read_though_it_is_looked_at_first(line):
    reading, writing = os.pipe()
    with os.fdopen(reading):
        with os.fdopen(writing, "w") as pipe:
            pipe.write(line + "\n")
        assert contexts(f"/dev/fd/{reading}") == ["One."]


def test_tables_need_only_a_passage_column(tmp_path):
    write_rows(tmp_path / "a.jsonl", [{"text": "One."}, {"text": " "}])
    (tmp_path / "b.csv").write_text("id;context\n1;Two, too.\n")
    pq.write_table(pa.table({"passage": ["Three."]}), tmp_path / "c.parquet")
    write_rows(
        tmp_path / "d.json", [{"data": [{"title": "T", "paragraphs": [{"context": "Four.", "qas": []}]}]}]
    )
    assert contexts(tmp_path) == ["One.", "Two, too.", "Three.", "Four."]


@pytest.mark.parametrize(
    ("content", "mentions"),
    [
        ("context,q,answer\nOne two.,Which?,two\n", "no question column"),
        ('{"text": "One."}\n{"body": "Two."}\n', "line 2.*--column context"),
        ("", "empty"),
    ],
)
def test_a_faulty_table_is_not_taken_for_bare_passages(content, mentions, tmp_path):
    (tmp_path / "a.data").write_text(content)
    with pytest.raises(AugmentError, match=mentions):
        read_passages(tmp_path / "a.data")


def test_only_cloze_makes_a_corpus_of_text(tmp_path):
    (tmp_path / "a.txt").write_text(HARBOUR)
    with pytest.raises(AugmentError, match="--ops cloze"):
        generate(tmp_path / "a.txt", tmp_path / "out")
    assert generate(tmp_path / "a.txt", tmp_path / "out", ops="sr,crop,cloze").copies_by_op["cloze"] == 4
    assert {(row["op"], row["passage_id"]) for row in read_rows(tmp_path / "out")} == {
        ("cloze", passage_id(HARBOUR))
    }
    assert validate(tmp_path / "out").ok
