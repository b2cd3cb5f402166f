"""A label is moved only where the evidence points to one place."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from augment.reading import ReadOptions, read_table
from augment.reading.checks.counting import COUNTINGS
from tests.augment.reading.samples import FERRY, question, read_spans, refusal, save_jsonl

COUNT = {
    "counted in UTF-16 units": lambda before: len(before.encode("utf-16-le")) // 2,
    "counted in UTF-8 bytes": lambda before: len(before.encode()),
    "counted from 1": lambda before: len(before) + 1,
}
TEXT = st.lists(st.sampled_from(["a", " ", "é", "中", "🎉", "\n", "\r\n"])).map("".join)


@given(TEXT, TEXT)
def test_each_way_of_counting_is_undone(before, after):
    context = f"{before}X{after}"
    for name, count in COUNT.items():
        assert COUNTINGS[name](context, count(before)) == [len(before)]
    with_lf = before.replace("\r\n", "\n")
    for counted in (with_lf, with_lf.replace("\n", "\r\n")):
        assert len(before) in COUNTINGS["counted with other line ends"](context, len(counted))


@pytest.mark.parametrize(
    ("context", "answer", "start", "kind", "expected"),
    [
        ("Ééééé red, red", "red", 11 + 5, "counted in UTF-8 bytes", ("red", 11)),
        (FERRY, "ferry", 35, "counted from 1", ("ferry", 34)),
        ("a\r\nb\r\nc\r\nd", "c\nd", 4, "counted with other line ends", ("c\r\nd", 6)),
        (FERRY, "ferry", 31, "within 3 characters", ("ferry", 34)),
        (FERRY, "dawn , and", 20, "text respaced to match", ("dawn, and", 20)),
        ("Le cafe\u0301 ouvre", "café", 3, "text respaced to match", ("cafe\u0301", 3)),
        (FERRY, "dusk", 0, "only occurrence", ("dusk", 51)),
        ("Built in 2015.", "15", None, "only occurrence, inside a word", ("15", 11)),
        ("书店八点开门", "八点", None, "only occurrence", ("八点", 2)),
        (FERRY, " dusk ", None, "only occurrence", ("dusk", 51)),
    ],
)
def test_a_repair_is_made_and_reported(tmp_path, context, answer, start, kind, expected):
    path = save_jsonl(tmp_path / "a.jsonl", [question("q", context, answer, start)])
    assert read_spans(path) == {"q": [expected]}
    (repair,) = read_table(path)[1].to_manifest()["repairs"]
    assert (repair["id"], repair["kind"], repair["given_start"]) == ("q", kind, start)


@pytest.mark.parametrize(
    ("context", "answer", "start", "cause"),
    [
        (FERRY, "dusk", 30, "it occurs at 51"),
        (FERRY, "ferry", 0, "--locate-by-question"),
        ("so ab  ab", "ab", 5, "it occurs at 3, 7"),
        ("Its DNA is old.", "NA", None, "not in the passage"),
        ("It has no sails.", "no", None, "yes/no"),
        (FERRY, "Dusk", None, "not in the passage"),
    ],
)
def test_no_guess_is_made(tmp_path, context, answer, start, cause):
    assert cause in refusal(save_jsonl(tmp_path / "a.jsonl", [question("q", context, answer, start)]))


def test_the_rest_of_the_file_decides_between_two_ways_of_counting(tmp_path):
    # Offset 11 is the first "go" in bytes, and the second counted from 1.
    either = question("q", "éééé x go,go", "go", 11)
    path = tmp_path / "a.jsonl"
    assert "ambiguous" in refusal(save_jsonl(path, [either]))
    assert read_spans(save_jsonl(path, [either, question(start=18)]))["q"] == [("go", 10)]
    assert read_spans(save_jsonl(path, [either, question(context="ééééé at dawn", start=11)]))["q"] == [
        ("go", 7)
    ]


def test_an_offset_that_fits_by_chance_follows_its_file(tmp_path):
    by_chance = question("q", "🎉🎉🎉🎉 red red", "red", 9)
    in_utf16 = question(context="🎉🎉🎉🎉🎉 at dawn", start=11)
    in_code_points = question("q2", context="🎉🎉🎉🎉🎉 at dawn", start=6)
    path = tmp_path / "a.jsonl"
    assert read_spans(save_jsonl(path, [by_chance, in_utf16]))["q"] == [("red", 5)]
    assert read_spans(save_jsonl(path, [by_chance, in_utf16, in_code_points]))["q"] == [("red", 9)]


@pytest.mark.parametrize(
    ("context", "asked", "answer", "start"),
    [
        ("Ana baked seven loaves. Later Bo counted seven barrels.", "How many barrels?", "seven", 41),
        ("Ana baked seven loaves. Later Bo counted seven barrels.", "What did Ana bake?", "seven", 10),
        ("The category lists one cat.", "What does the category hold?", "cat", 23),
        ("甲店八点开门。乙店八点关门。", "乙店几点关门？", "八点", 9),
    ],
)
def test_locate_by_question(tmp_path, context, asked, answer, start):
    path = save_jsonl(tmp_path / "a.jsonl", [question("q", context, answer, None, asked)])
    table, report = read_table(path, ReadOptions(locate_by_question=True))
    assert table["answers"][0].as_py()["answer_start"] == [start]
    assert report.repair_counts == {"chosen by the question": 1}


def test_the_message_gives_the_count_the_first_few_and_the_remedy(tmp_path):
    message = refusal(save_jsonl(tmp_path / "a.jsonl", [question(f"q{n}", answer="noon") for n in range(40)]))
    assert all(
        part in message for part in ("40 records", 'a.jsonl, line 1, id "q0"', "35 more", "--skip-invalid")
    )
