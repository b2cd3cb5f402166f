"""A workbook's cells are read as Excel shows them, however the program that saved it stores them."""

import datetime
import zipfile

import openpyxl
import pytest
import xlsxwriter

from tests.augment.reading.samples import FERRY, read_rows, read_spans, refusal

HEADER = ["id", "context", "question", "answer"]
DAY = datetime.date(2023, 3, 5)


def save(path, fill, **options):
    """xlsxwriter stores text as Excel does, once for the whole workbook."""
    with xlsxwriter.Workbook(path, options) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, HEADER)
        sheet.write_row(1, 0, ["q", FERRY, "When?", "at dawn"])
        fill(book, sheet)
    return path


def rewrite(path, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, change(xml))
    return path


@pytest.mark.parametrize("from_1904", [False, True])
@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (4.5, '"$"#,##0.00', "$4.50"),
        (4.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$4.50"),
        (1234.5, "[$€-407] #,##0.00", "€ 1,234.50"),
        (1234.5, '#,##0.00\\ "€"', "1.234,50 €"),
        (1200, 3, "1,200"),
        (0.456, 10, "45.60%"),
        (2.5, "0", "3"),
        (7, "00000", "00007"),
        (1.5, "# ?/?", "1 1/2"),
        (0.1 + 0.2, "General", "0.3"),
        (1.7, "General", "1,7"),
        (123456789012345, "General", "123456789012345"),
        (12, ";;;", "12"),
        (1e30, "yyyy", str(int(1e30))),
        (True, "General", "TRUE"),
        (datetime.time(18, 5), "h:mm AM/PM", "6:05 PM"),
        (datetime.timedelta(hours=36), "[h]:mm", "36:00"),
        (DAY, "d mmmm yyyy", "5 March 2023"),
        *((DAY, 14, shown) for shown in ("2023-03-05", "3/5/2023", "05/03/2023", "05.03.2023")),
    ],
)
def test_a_number_is_read_as_it_is_shown(tmp_path, value, number_format, shown, from_1904):
    def fill(book, sheet):
        sheet.write_row(1, 0, ["q", f"It was {shown} then.", "What?"])
        sheet.write(1, 3, value, book.add_format({"num_format": number_format}))

    assert read_spans(save(tmp_path / "a.xlsx", fill, date_1904=from_1904)) == {"q": [(shown, 7)]}


def test_a_date_that_is_stored_as_text(tmp_path):
    book = openpyxl.Workbook(iso_dates=True)
    book.active.append(HEADER)
    book.active.append(["q", "On 2023-03-05.", "When?", DAY])
    book.save(tmp_path / "a.xlsx")
    assert read_spans(tmp_path / "a.xlsx") == {"q": [("2023-03-05", 3)]}


@pytest.mark.parametrize("inline", [False, True])
def test_text_in_several_styles_with_spaces_and_escapes(tmp_path, inline):
    def fill(book, sheet):
        sheet.write_rich_string(1, 1, " A & B\n", book.add_format({"bold": True}), "at dawn", " <sail> ")
        sheet.write(1, 2, "A _x000D_ is\r?")

    path = save(tmp_path / "a.xlsx", fill, constant_memory=inline)
    assert read_rows(path)[0]["context"] == " A & B\nat dawn <sail> "
    assert read_rows(path)[0]["question"] == "A _x000D_ is\r?"


def test_a_formula_gives_its_last_value(tmp_path):
    def fill(book, sheet):
        sheet.write_formula(1, 3, '="at "&"dawn"', None, "at dawn")
        sheet.write_formula(1, 0, "=6*7", None, 42)

    assert read_spans(save(tmp_path / "a.xlsx", fill)) == {"42": [("at dawn", 17)]}


def test_hidden_sheets_and_charts_are_passed_over(tmp_path):
    def fill(book, sheet):
        hidden = book.add_worksheet()
        hidden.write_row(0, 0, HEADER)
        hidden.write_row(1, 0, ["old", FERRY, "What?", "ferry leaves"])
        hidden.hide()
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Sheet1!$A$1:$A$2"})
        book.add_chartsheet().set_chart(chart)

    assert list(read_spans(save(tmp_path / "a.xlsx", fill))) == ["q"]


def test_a_passage_merged_over_more_rows_than_it_has_questions(tmp_path):
    def fill(book, sheet):
        sheet.merge_range(1, 1, 5, 1, FERRY)
        sheet.write_row(3, 2, ["And back?", "at dusk"])

    assert [row["context"] for row in read_rows(save(tmp_path / "a.xlsx", fill))] == [FERRY] * 2


def test_a_styled_cell_in_the_far_corner_costs_nothing(tmp_path):
    path = save(
        tmp_path / "a.xlsx", lambda book, sheet: sheet.write_blank("XFD1048576", None, book.add_format())
    )
    assert list(read_spans(path)) == ["q"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("schemas.openxmlformats.org/spreadsheetml/2006/main", "purl.oclc.org/ooxml/spreadsheetml/main"),
        ('Target="worksheets', 'Target="/xl/worksheets'),
        ('<c r="B2"', "<c"),
        ('<row r="2"', "<row"),
        ("<t>at dawn</t>", '<t>at dawn</t><rPh sb="0" eb="2"><t>guide</t></rPh>'),
    ],
)
def test_what_other_programs_write_differently(tmp_path, old, new):
    path = rewrite(save(tmp_path / "a.xlsx", lambda *_: None), lambda xml: xml.replace(old, new))
    assert read_spans(path) == {"q": [("at dawn", 17)]}


@pytest.mark.parametrize(
    ("old", "new"),
    [("<v>5</v>", "<v>99</v>"), ("</sheetData>", ""), ('r="B2"', 'r="BBBBBBB2"'), ("sheet1.xml", "none.xml")],
)
def test_a_damaged_part_is_refused(tmp_path, old, new):
    path = rewrite(save(tmp_path / "a.xlsx", lambda *_: None), lambda xml: xml.replace(old, new))
    assert "cut off or damaged" in refusal(path)
