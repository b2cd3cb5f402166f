"""A label is moved only where the evidence points to one place."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from augment.reading import ReadOptions, read_table
from augment.reading.checks.counting import COUNTINGS
from tests.augment.reading.samples import FERRY, question, read_spans, refusal, save_jsonl

LENGTH = {
    "characters": len,
    "UTF-16 units": lambda before: len(before.encode("utf-16-le")) // 2,
    "UTF-8 bytes": lambda before: len(before.encode()),
}
TEXT = st.lists(st.sampled_from(["a", " ", "é", "中", "🎉", "\n"])).map("".join)


@given(TEXT, TEXT, st.sampled_from([("\n", "\r\n"), ("\r\n", "\n")]))
def test_each_way_of_counting_is_undone(before, after, line_ends):
    own, other = line_ends
    context = f"{before} X{after}".replace("\n", own)
    for counting in COUNTINGS:
        counted = f"{before} ".replace("\n", other if counting.other_line_ends else own)
        if length := (LENGTH | {"words": lambda text: len(text.split())}).get(counting.unit):
            assert counting.place(context, length(counted) + counting.first) == context.index("X")


@pytest.mark.parametrize(
    ("context", "answer", "start", "kind", "expected"),
    [
        ("Ééééé red, red", "red", 11 + 5, "counted in UTF-8 bytes", ("red", 11)),
        (FERRY, "ferry", 35, "counted from 1", ("ferry", 34)),
        ("a\r\nb\r\nc\r\nd", "c\nd", 4, "counted with other line ends", ("c\r\nd", 6)),
        (FERRY, "ferry", 31, "within 3 characters", ("ferry", 34)),
        (FERRY, "dawn , and", 20, "text respelled to match", ("dawn, and", 20)),
        ("Le cafe\u0301 ouvre", "café", 3, "text respelled to match", ("cafe\u0301", 3)),
        (FERRY, "dusk", 0, "only occurrence", ("dusk", 51)),
        ("It weighs 15kg.", "15", None, "only occurrence, inside a word", ("15", 10)),
        ("书店八点开门", "八点", None, "only occurrence", ("八点", 2)),
        (FERRY, "dusk", 30, "only occurrence, far from its offset", ("dusk", 51)),
        (FERRY, "Dusk", None, "only occurrence, text respelled to match", ("dusk", 51)),
        (FERRY, "Ferry", 35, "counted from 1", ("ferry", 34)),
        ("a red van and a big red bus", "red", 6, "counted in words", ("red", 20)),
        (
            "🎉" * 9 + "\r\n" * 4 + "go on, go",
            "go",
            29,
            "counted in UTF-16 units, with other line ends",
            ("go", 24),
        ),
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
        (FERRY, "ferry", 20, "it occurs at 4, 34"),
        ("Built in 2015.", "15", 3, "not in the passage"),
        (FERRY, "ferry", 0, "--locate-by-question"),
        ("so ab  ab", "ab", 5, "it occurs at 3, 7"),
        ("Bob is old.", "B", None, "not in the passage"),
        ("A way out.", "Wa", None, "not in the passage"),
        ("The kettle and THE KETTLE.", "the kettle", None, "occurs at 0, 15"),
        (
            FERRY,
            "the ferri returns",
            None,
            'is "the ferry returns", which has "ferry" where the answer has "ferri"',
        ),
        ("It has no sails.", "no", None, "yes/no"),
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
