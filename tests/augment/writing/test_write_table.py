import pyarrow as pa
import pytest

from augment import AugmentError, read_table, report, write_table
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, as_table, file_hashes, passage_rows

TABLE = as_table(passage_rows(HARBOUR, HARBOUR_QUESTIONS))


def changed(**values):
    return pa.Table.from_pylist([row | values for row in TABLE.to_pylist()])


def test_tables_become_a_corpus_that_is_replaced_only_on_request(tmp_path):
    out, options = tmp_path / "out", {"command": "filter"}
    assert write_table(changed(score=0.5), out, options=options)["options"] == options
    assert read_table(out)[0] == TABLE
    assert "filter" in report(out, tmp_path / "page.html").read_text(encoding="utf-8")
    with pytest.raises(AugmentError, match="--overwrite"):
        write_table(TABLE, out, options=options)
    write_table(iter([TABLE.slice(0, 1), TABLE.slice(2)]), out, options=options, overwrite=True)
    assert read_table(out)[0]["id"].to_pylist() == ["q0", "q2"]


@pytest.mark.parametrize(
    ("table", "mentions"),
    [
        (TABLE.drop_columns("meta"), "lacks columns.*meta"),
        (changed(id="same"), '"same" twice'),
        (changed(answers="pier"), "column answers"),
        (changed(answers={"text": ["pier"], "answer_start": [0]}), "not at offset 0"),
        (changed(answers={"text": ["pier"], "answer_start": [None]}), "lack their text"),
        (changed(title=None), "no title"),
        (changed(question=" "), "question is blank"),
        (changed(answers={"text": [""], "answer_start": [0]}), "answer is blank"),
        ([TABLE, TABLE], '"q0" twice'),
        (None, "takes Arrow tables"),
    ],
)
def test_rows_that_break_the_format_are_refused(table, mentions, tmp_path):
    with pytest.raises(AugmentError, match=mentions):
        write_table(table, tmp_path, options={})
    assert not (tmp_path / "data").exists()

    write_table(TABLE, tmp_path, options={})
    before = file_hashes(tmp_path)
    with pytest.raises(AugmentError, match=mentions):
        write_table(table, tmp_path, options={}, overwrite=True)
    assert file_hashes(tmp_path) == before, "and they cost no corpus"


def test_rows_may_stream_from_the_corpus_that_they_replace(tmp_path, monkeypatch):
    monkeypatch.setattr("augment.reading.spool.MEMORY_CHARACTERS", 0)
    write_table(TABLE, tmp_path, options={})
    write_table(
        (read_table(tmp_path)[0].slice(row, 1) for row in (2, 0)), tmp_path, options={}, overwrite=True
    )
    assert read_table(tmp_path)[0]["id"].to_pylist() == ["q2", "q0"]


def test_a_folder_that_cannot_be_used_is_refused_before_any_row_is_made(tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    with pytest.raises(AugmentError, match="did not write"):
        write_table(map(pytest.fail, ["a row was asked for"]), tmp_path, options={}, overwrite=True)
