"""CSV, TSV and xlsx, as people save them."""

import json

import openpyxl
import pytest

from augment import read_passages
from tests.augment.reading.samples import FERRY, HEADER, read_rows, read_spans, refusal, save_csv

ROWS = [["q1", FERRY, "When does it leave?", "at dawn", 17], ["q2", FERRY, "Who steers?", "", ""]]
EXPECTED = {"q1": [("at dawn", 17)], "q2": []}


def save_xlsx(path, rows, change=lambda sheet: None):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    change(workbook.active)
    workbook.save(path)
    return path


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_separators_line_ends_a_bom_titles_and_empty_rows_change_nothing(tmp_path, delimiter, line_end):
    header = ["ID", " Context", "QUESTION", "Answer Text", "answerStart", ""]
    rows = [["[draft] Questions, by Ana; May"], [], ["Question", "list"], header, [""] * 6, *ROWS, []]
    path = save_csv(tmp_path / "sheet", rows, "utf-8-sig", delimiter=delimiter, lineterminator=line_end)
    assert read_spans(path) == EXPECTED
    assert [(row["labelled"], row["meta"]) for row in read_rows(path)] == [(True, "{}")] * 2


@pytest.mark.parametrize("answer", ["007", "NA", "None", "null", "1e3", "[1]", "['a']", "=1+1", "TRUE"])
@pytest.mark.parametrize("start", ["9", ""])
def test_cells_stay_text(tmp_path, answer, start):
    path = save_csv(
        tmp_path / "a.csv", [HEADER, ["001", f"The code {answer} it is.", "Which?", answer, start]]
    )
    assert read_spans(path) == {"001": [(answer, 9)]}


@pytest.mark.parametrize(
    "offset", ["1017", "1017.0", " 1017 ", "1,017", "1.017", "1.017E+03", "(1017, 1024)"]
)
def test_spellings_of_an_offset(tmp_path, offset):
    context = "at dawn " * 125 + FERRY
    assert read_spans(save_csv(tmp_path / "a.csv", [HEADER, ["q", context, "When?", "at dawn", offset]])) == {
        "q": [("at dawn", 1017)]
    }


@pytest.mark.parametrize(
    ("answer", "start"),
    [
        ("['at dawn', 'dusk']", "[17, 51]"),
        ("['at dawn' 'dusk']", "[17 51]"),
        ('[{"text": "at dawn", "answer_start": 17}, {"text": "dusk", "answer_start": 51}]', ""),
        ("{'text': ['at dawn', 'dusk'], 'answer_start': [np.int32(17), np.int32(51)]}", ""),
    ],
)
def test_several_answers_in_a_cell(tmp_path, answer, start):
    path = save_csv(tmp_path / "a.csv", [HEADER, ["q", FERRY, "When?", answer, start]])
    assert read_spans(path) == {"q": [("at dawn", 17), ("dusk", 51)]}


def test_a_row_that_holds_column_names_is_not_taken_for_the_header(tmp_path):
    rows = [["text", "kind", "tag"], [FERRY, "news", "boats"], [" Once, long ago.", "story", "title"]]
    assert read_passages(save_csv(tmp_path / "a.csv", rows))["context"].to_pylist() == [FERRY, rows[2][0]]


def test_code_in_a_cell_is_not_run(tmp_path):
    marker = tmp_path / "ran"
    path = save_csv(tmp_path / "a.csv", [HEADER, ["q", FERRY, "When?", f"[open({str(marker)!r}, 'w')]", ""]])
    assert "not in the passage" in refusal(path)
    assert not marker.exists()


def test_plain_tsv_keeps_its_quotes(tmp_path):
    path = tmp_path / "a.tsv"
    path.write_text("\t".join(HEADER) + '\nq\t"Go" she said.\tWhat?\t"Go"\t0\n')
    assert read_spans(path) == {"q": [('"Go"', 0)]}


@pytest.mark.parametrize(
    ("last_row", "cause"),
    [
        ("q2,Some text.,Who?", "cut off"),
        ('q2,"Some te', "cut off"),
        ("q2,Some text, with a comma.,Who?,Some,0", "not in quotes"),
        ("q2,Some text.,Who?,,5", "blank but has the offset 5"),
        ("q2,Some text.,Who?,Some,2.5", "not a whole number"),
    ],
)
def test_a_bad_row_never_becomes_unanswerable(tmp_path, last_row, cause):
    path = save_csv(tmp_path / "a.csv", [HEADER, ROWS[0]])
    path.write_text(path.read_text() + last_row)
    assert cause in refusal(path)
    assert "line 3" in refusal(path)
    assert list(read_spans(path, skip_invalid=True)) == ["q1"]


def test_other_columns_are_named_or_kept_in_meta(tmp_path):
    rows = [["Review", "question", "gold", "domain"], [FERRY, "When?", "at dawn", "travel"]]
    path = save_csv(tmp_path / "boats.csv", rows)
    assert "--column context=NAME" in refusal(path)
    assert '"gold" may hold answers' in refusal(path, columns={"context": "review"})
    assert 'named "glod"' in refusal(path, columns={"context": "review", "answer": "glod"})
    assert "not a role" in refusal(path, columns={"review": "context"})

    (row,) = read_rows(path, columns={"context": "review", "answer": "gold"})
    assert (row["answers"]["answer_start"], row["domain"]) == ([17], "boats")
    assert json.loads(row["meta"]) == {"domain": "travel"}
    (row,) = read_rows(path, columns={"context": "review", "answer": ""})
    assert not row["labelled"]


def test_two_columns_for_one_role_are_refused(tmp_path):
    path = save_csv(
        tmp_path / "a.csv", [["context", "question", "answer", "Answer"], [FERRY, "When?", "a", "b"]]
    )
    assert "could each be the answer column" in refusal(path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    path = save_csv(tmp_path / "a.csv", [HEADER, ["q", "Café at dawn", "When?", "at dawn", 5]], encoding)
    assert "UTF-8" in refusal(path)
    assert "--encoding" in refusal(path)
    assert read_spans(path, encoding=encoding) == {"q": [("at dawn", 5)]}
    assert "not a text encoding" in refusal(path, encoding="base64")


def test_a_workbook_with_a_title_and_a_sheet_of_notes(tmp_path):
    def add_notes(sheet):
        sheet.parent.create_sheet("Notes", 0).append(["Labelled in May"])

    path = save_xlsx(tmp_path / "misnamed.csv", [["Ferry questions"], [], HEADER, *ROWS], add_notes)
    assert read_spans(path) == EXPECTED


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1987, "General", "1987"),
        (7, "000", "007"),
        (0.45, "0%", "45%"),
        (2.5, "0.00", "2.50"),
        ("=A9", "@", "=A9"),
    ],
)
def test_a_workbook_cell_is_read_as_it_is_shown(tmp_path, value, number_format, shown):
    def set_format(sheet):
        sheet["D2"].number_format = number_format

    path = save_xlsx(tmp_path / "a.xlsx", [HEADER, [1, f"It is {shown}.", "What?", value, 6.0]], set_format)
    assert read_spans(path) == {"1": [(shown, 6)]}


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    assert (
        read_spans(save_xlsx(tmp_path / "a.xlsx", [HEADER, *ROWS], lambda s: s.merge_cells("B2:B3")))
        == EXPECTED
    )


def test_a_workbook_keeps_carriage_returns(tmp_path):
    path = save_xlsx(tmp_path / "a.xlsx", [HEADER, ["q", "Notes_x000D_\nat dawn", "When?", "at dawn", 7]])
    assert read_rows(path)[0]["context"] == "Notes\r\nat dawn"
