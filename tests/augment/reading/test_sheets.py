"""Sheets as people lay them out. Each gives the same questions as CSV and as a workbook."""

import pytest

from augment import read_table
from tests.augment.reading.samples import FERRY, by_question, notes, read_rows, refusal, save_csv, spans
from tests.augment.reading.test_tables import save_xlsx

LAMP = "The lamp gives a warm light; none of its cord is left, and its maker is unknown."
HEADER = ["Passage", "Question", "Answer"]


@pytest.fixture(params=["csv", "xlsx"])
def sheet(request, tmp_path):
    save = save_csv if request.param == "csv" else save_xlsx
    return lambda *rows: save(tmp_path / f"a.{request.param}", rows)


@pytest.mark.parametrize("blank", ["", " ", '"', "Same as above"])
def test_a_passage_on_its_groups_first_row_only(sheet, blank):
    rows = read_rows(
        sheet(
            ["Title", *HEADER],
            ["Boats", FERRY, "When?", "dawn"],
            ["", blank, "Who?", ""],
            ["Lamps", LAMP, "", ""],
            ["", blank, "What light?", "warm"],
        )
    )
    assert [(row["title"], row["context"], row["answers"]["text"]) for row in rows] == [
        ("Boats", FERRY, ["dawn"]),
        ("Boats", FERRY, []),
        ("Lamps", LAMP, ["warm"]),
    ]


@pytest.mark.parametrize(
    "rows",
    [
        [["", "", "When?", "dawn"]],
        [["Boats", FERRY, "When?", "dawn"], ["Lamps", "", "Who?", ""]],
        [["", FERRY, "When?", "dawn"], ["", FERRY, "Back?", "dusk"], ["", "", "Who?", ""]],
    ],
)
def test_a_passage_that_was_forgotten_is_not_borrowed(sheet, rows):
    assert "context is empty" in refusal(sheet(["Title", *HEADER], *rows))


@pytest.mark.parametrize(
    "names",
    [
        ["Answer", "Answer 2", "answer3"],
        ["answer_1", "answer_2", "answer_3"],
        ["Answer A", "Answer B", "Answer C"],
        ["Answers", "2nd answer", "Other answers"],
        ["answer", "answer.1", "answer.2"],
    ],
)
def test_further_answer_columns(sheet, names):
    path = sheet(
        ["Contexts", "Questions", *names],
        [FERRY, "When?", "dawn", "At dawn", "dawn"],
        [FERRY, "Back?", "", "", "dusk"],
        [FERRY, "Who?", "", "", ""],
        [FERRY, "Why?", "N/A", "returns", "none"],
    )
    assert by_question(path) == {"When?": ["dawn", "at dawn"], "Back?": ["dusk"], "Who?": [], "Why?": []}


def test_further_answers_bring_their_own_offsets(sheet):
    path = sheet([*HEADER, "Start", "Answer 2", "Answer 2 start"], [FERRY, "What?", "ferry", 4, "ferry", 34])
    assert spans(read_rows(path)[0]) == [("ferry", 4), ("ferry", 34)]


@pytest.mark.parametrize("separator", ["|", " || ", "; ", "\n", " / "])
@pytest.mark.parametrize("has_offsets", [False, True])
def test_several_answers_in_a_cell(sheet, separator, has_offsets):
    path = sheet(
        [*HEADER, "Start"], [FERRY, "When?", f"At dawn{separator}dusk", f"17{separator}51" * has_offsets]
    )
    assert spans(read_rows(path)[0]) == [("at dawn", 17), ("dusk", 51)]


def test_a_separator_that_the_passage_has_too_splits_nothing(sheet):
    assert by_question(sheet(HEADER, [LAMP, "What?", "Light; none"])) == {"What?": ["light; none"]}


@pytest.mark.parametrize(
    "said", ["N/A", "n/a", "NA", "-", "—", "None", "(no answer)", "Not in the passage.", "CANNOTANSWER"]
)
def test_words_for_no_answer(sheet, said):
    path = sheet(HEADER, [FERRY, "When?", "dawn"], [f"{FERRY} Its DNA is well-known.", "Who?", said])
    assert by_question(path) == {"When?": ["dawn"], "Who?": []}


def test_such_a_word_is_the_answer_where_the_passage_has_it(sheet):
    assert by_question(sheet(HEADER, [LAMP, "Who?", "unknown"])) == {"Who?": ["unknown"]}
    assert "may mean that there is none" in refusal(sheet(HEADER, [LAMP, "Who?", "None"]))


def test_a_column_of_missing_values_is_no_labels(sheet):
    assert by_question(sheet(HEADER, [FERRY, "Who?", "NA"], [FERRY, "Why?", "nan"])) == {
        "Who?": None,
        "Why?": None,
    }


@pytest.mark.parametrize("cell", ["docs/the ferry.txt", "docs\\the ferry.txt", " ./docs/the ferry.txt"])
def test_a_cell_that_names_a_text_file_is_its_text(sheet, tmp_path, cell):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/the ferry.txt").write_text(FERRY, encoding="utf-8-sig")
    table, report = read_table(sheet(HEADER, [cell, "What?", "The ferry"], ["", "When?", "dawn"]))
    assert table["context"].to_pylist() == [FERRY] * 2
    assert tmp_path / "docs/the ferry.txt" in report.local_paths


def test_a_folder_of_a_sheet_and_its_text_files(sheet, tmp_path):
    (tmp_path / "ferry.txt").write_text(FERRY)
    (tmp_path / "lamp.md").write_text(LAMP)
    sheet(HEADER, ["ferry.txt", "When?", "dawn"], ["lamp.md", "What?", "warm"])
    assert by_question(tmp_path) == {"When?": ["dawn"], "What?": ["warm"]}


def test_no_file_outside_the_sheets_folder_is_read(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "ferry.txt").write_text(FERRY)
    (tmp_path / "in/link.txt").symlink_to(tmp_path / "ferry.txt")
    for cell in (
        "../ferry.txt",
        tmp_path / "ferry.txt",
        "link.txt",
        "boats/ferry",
        "https://example.org/ferry",
        "The ferry.pdf",
    ):
        assert "only the path" in refusal(save_csv(tmp_path / "in/a.csv", [HEADER, [cell, "What?", "ferry"]]))


def test_a_passage_that_ends_with_a_files_name_is_a_passage(sheet):
    assert by_question(sheet(HEADER, ["The rules are all in docs/rules.md", "Where?", "docs/rules.md"]))


def test_a_passage_that_excel_cut_is_reported(sheet):
    text = FERRY + " And so on." * 4000
    assert "where Excel cuts" in notes(sheet(HEADER, [text[:32_767], "When?", "dawn"]))
    assert "Excel has likely cut" in refusal(sheet(HEADER, [text[:32_767], "When?", "midnight"]))
    assert not notes(sheet(HEADER, [text[:32_700], "When?", "dawn"]))


@pytest.mark.parametrize("cell", ["1. dawn\n2. at dawn", "- dawn\n- at dawn", "dawn OR at dawn"])
def test_a_list_of_answers_in_a_cell(sheet, cell):
    assert by_question(sheet(HEADER, [FERRY, "When?", cell])) == {"When?": ["dawn", "at dawn"]}


def test_several_questions_in_a_cell_do_not_share_their_answers(sheet):
    assert "a row of its own" in refusal(sheet(HEADER, [FERRY, "When?\nBack?", "dawn\ndusk"]))


@pytest.mark.parametrize(("first", "answers"), [("Answer", ["dawn"]), ("Answer 1", [])])
def test_unused_answer_columns_vote_only_where_all_are_numbered(sheet, first, answers):
    header = ["Passage", "Question", first, "Answer 2", "Other accepted answers"]
    assert by_question(sheet(header, [FERRY, "When?", "dawn", "N/A", "-"])) == {"When?": answers}


def test_a_column_that_says_whether_there_is_an_answer(sheet):
    header, rows = [*HEADER, "Answerable"], [[FERRY, "When?", "dawn", "yes"], [FERRY, "Who?", "", "no"]]
    assert by_question(sheet(header, *rows)) == {"When?": ["dawn"], "Who?": []}
    assert "marked unanswerable" in refusal(sheet(header, *rows, [FERRY, "Why?", "dusk", "no"]))
    assert "marked answerable" in refusal(sheet(header, *rows, [FERRY, "Why?", "", "yes"]))


def test_a_note_in_a_workbooks_margin(tmp_path):
    rows = [HEADER, [FERRY, "When?", "dawn", "", "ask Sam"], [FERRY, "Back?", "dusk"]]
    assert [row["meta"] for row in read_rows(save_xlsx(tmp_path / "a.xlsx", rows))] == [
        '{"column (5)":"ask Sam"}',
        "{}",
    ]


def test_answers_under_no_header_do_not_go_to_meta(sheet):
    assert '"answer 2"' in refusal(sheet([*HEADER, ""], [FERRY, "When?", "dawn", "at dawn"]))
