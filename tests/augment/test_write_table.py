import pyarrow as pa
import pytest

from augment import AugmentError, read_table, report, write_table
from tests.augment.passages import HARBOUR, HARBOUR_QUESTIONS, as_table, passage_rows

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
    ],
)
def test_rows_that_break_the_format_are_refused(table, mentions, tmp_path):
    with pytest.raises(AugmentError, match=mentions):
        write_table(table, tmp_path, options={})
    assert not (tmp_path / "data").exists()
