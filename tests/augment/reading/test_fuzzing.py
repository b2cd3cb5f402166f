"""Whatever the bytes, reading gives sound rows or an `AugmentError`, and nothing else."""

import io
import json
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.base.errors import AugmentError
from augment.reading import ReadOptions, read_table
from augment.reading.literals import parse_literal
from tests.augment.reading.samples import FERRY, HEADER, question, spans
from tests.augment.reading.test_cases import CASES, EXPECTED
from tests.augment.reading.test_exports import DAWN, prodigy
from tests.augment.reading.test_layouts import qa, span_result, squad, task

MANY = settings(max_examples=400)


def workbook_bytes():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active.append(HEADER)
    workbook.active.append(["q1", FERRY, "When?", "at dawn", 17])
    workbook.save(file)
    return file.getvalue()


FILES = [*((CASES / name).read_bytes() for name in EXPECTED), workbook_bytes()]
MRQA_QUESTION = {
    "qid": "q",
    "question": "When?",
    "answers": ["x"],
    "detected_answers": [{"char_spans": [[17, 23]]}],
}
DOCUMENTS = [
    squad(qa(), qa("q2", [], is_impossible=True)),
    [
        question(
            aliases=["early"], domain="d", source_id="q1", passage_id="p", op="rd", labelled=True, meta="{}"
        )
    ]
    * 2,
    [{"context": FERRY, "question": "When?", "answer": "dawn", "answer_start": 21, "answer_end": 25}],
    [{"context": FERRY, "qas": [MRQA_QUESTION]}],
    [task(1, {"result": [span_result(), {"type": "choices", "value": {"choices": ["Yes"]}}]})],
    [task(1, {"result": [span_result()]}, text=FERRY)],
    [{"id": 1, "text": FERRY, "meta": {"question": "When?"}, "label": [[17, 24, "A"]]}],
    [prodigy("When?", "accept", spans=[DAWN]), prodigy("When?", "reject")],
    [{"fields": {"context": FERRY, "question": "When?"}, "responses": {"answer": [{"value": [DAWN]}]}}],
    [{"question": "When?", "passages": [FERRY, {"text": FERRY}], "answers": ["dawn"], "gold": 1}],
    {
        "b": {
            "passage": FERRY,
            "qa": [{"question": "When?", "answer": {"number": "", "date": {}, "spans": ["dawn"]}}],
        }
    },
    [{"story": f"{FERRY} CANNOTANSWER", "questions": ["When?", "When?"], "answers": ["Dawn | dusk", "N/A"]}],
    [
        {
            "text": FERRY,
            "question": "When?",
            "answer_char_ranges": "17:24|None",
            "validated_answers": {"none": 1},
        }
    ],
]
KEYS = "id text context question answers answer_start start end qas paragraphs data label result value"
ODD_TEXT = st.sampled_from(
    ["", " ", "ferry", "17", "[17]", "['dawn']", "{'text': 1}", "\ud83c", "\x1b[31m", "yes"]
)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 60)
    | st.integers()
    | st.just(10**30)
    | st.floats()
    | ODD_TEXT,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(KEYS.split()) | ODD_TEXT, inner, max_size=3)
    ),
    max_leaves=6,
)


def check_reading(content):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input")
        path.write_bytes(content)
        try:
            table, report = read_table(path, ReadOptions(skip_invalid=True, locate_by_question=True))
        except AugmentError as error:
            assert str(path) in str(error)
            assert not {"\x1b", "\ud83c"} & set(str(error))
            return
    table.validate(full=True)
    rows = table.to_pylist()
    assert len({row["id"] for row in rows}) == len(rows)
    assert all(
        text and start >= 0 and row["context"].startswith(text, start)
        for row in rows
        for text, start in spans(row)
    )
    assert all(isinstance(json.loads(row["meta"]), dict) for row in rows)
    json.dumps(report.to_manifest())
    report.write_rejected(io.BytesIO())


@MANY
@given(st.sampled_from(FILES), st.data())
def test_damaged_bytes(content, data):
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        patch = data.draw(
            st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b"\r", b"[", b"}", b"\\"])
        )
        removed = data.draw(st.sampled_from([0, 1, len(patch), len(patch), 20, 10_000]))
        content = content[:start] + patch + content[start + removed :]
    check_reading(content)


def slots(value):
    """Every place in a document where a value stands."""
    if isinstance(value, list | dict):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@MANY
@given(st.sampled_from(DOCUMENTS), st.data())
def test_wrong_values_in_valid_json(document, data):
    document = json.loads(json.dumps(document))
    for _ in range(data.draw(st.integers(1, 3))):
        parent, key = data.draw(st.sampled_from(list(slots(document))))
        if isinstance(parent, dict) and data.draw(st.booleans()):
            key = data.draw(st.sampled_from(KEYS.split()))
        parent[key] = data.draw(VALUES)
    check_reading(json.dumps(document).encode())


@given(st.lists(st.text(), max_size=4), st.lists(st.integers(0, 10**6), max_size=4))
def test_what_python_and_numpy_print_is_read_back(texts, starts):
    expected = {"text": texts, "answer_start": starts}
    assert parse_literal(repr(expected)) == expected
    assert (
        parse_literal(repr({"text": np.array(texts, object), "answer_start": np.array(starts, np.int32)}))
        == expected
    )
    assert parse_literal(str(np.array(texts, object))) == texts


@MANY
@given(st.lists(st.sampled_from([*"[](){}:,'\"\\ 1.-", "array(", "dtype=", "None", "'a'", "\\U99999999"])))
def test_a_cell_that_is_no_literal_stays_as_it_is(pieces):
    cell = "".join(pieces)
    value = parse_literal(cell)
    assert value == cell or cell.strip().endswith(("]", ")", "}"))
