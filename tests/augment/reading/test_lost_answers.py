"""An answer in an unexpected place never turns into an unanswerable or unlabelled question."""

import json

import openpyxl
import pytest

from augment import AugmentError, ReadOptions, read_table

LAMP = "The lamp gives a warm light and the long cord reaches far."


@pytest.mark.parametrize(
    ("header", "rows", "cause"),
    [
        ("answers,answer_text", ["lamp,lamp"] * 200 + [",cord"], 'blank but "answer_text" is not'),
        ("gold answer,is_impossible", ["lamp,false"], "may hold answers"),
        ("gold answer,answer_start", ["lamp,"], "may hold answers"),
        ("Antwort,start,end", ["a warm light,15,26", "the long cord,32,44"], "characters-inclusive"),
    ],
)
def test_a_table_is_refused_with_the_cause(header, rows, cause, tmp_path):
    lines = [f"context,question,{header}", *(f"{LAMP},Question {n}?,{row}" for n, row in enumerate(rows))]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    with pytest.raises(AugmentError, match=cause):
        read_table(tmp_path / "a.csv")


def test_a_named_answer_column_is_the_only_one(tmp_path):
    (tmp_path / "a.csv").write_text(f"context,question,answer,answer 2\n{LAMP},A?,lamp,\n{LAMP},B?,,cord")
    table, _ = read_table(tmp_path / "a.csv", ReadOptions(columns={"answer": "answer"}))
    assert [answers["text"] for answers in table["answers"].to_pylist()] == [["lamp"], []]


def test_a_sheet_that_is_still_to_do_is_unlabelled(tmp_path):
    book = openpyxl.Workbook()
    for title, answers in (("done", ["lamp", None]), ("to do", [None])):
        sheet = book.create_sheet(title)
        for row in [["context", "question", "answer"], *([LAMP, f"{title} {a}?", a] for a in answers)]:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx")[0]["labelled"].to_pylist() == [True, True, False]


@pytest.mark.parametrize(("kind", "value"), [("textarea", {"text": ["the lamp"]}), ("rating", {"rating": 3})])
def test_a_label_studio_task_answered_in_another_control_is_refused(kind, value, tmp_path):
    result = [{"type": kind, "from_name": "response", "value": value}]
    task = {"id": 1, "data": {"text": LAMP, "question": "What?"}, "annotations": [{"result": result}]}
    (tmp_path / "a.json").write_text(json.dumps([task]))
    with pytest.raises(AugmentError, match='filled in "response"'):
        read_table(tmp_path / "a.json")
