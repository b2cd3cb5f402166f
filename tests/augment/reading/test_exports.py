"""Annotation tools' exports and nested public datasets, each by its maker's rules."""

import copy
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from augment.reading.columns import Columns
from augment.reading.layouts.detect import LayoutReader
from tests.augment.reading.samples import (
    FERRY,
    by_question,
    notes,
    read_rows,
    refusal,
    save_csv,
    save_json,
    save_jsonl,
    spans,
)
from tests.augment.reading.test_cases import CASES
from tests.augment.reading.test_layouts import span_result, task

DAWN, DUSK = {"start": 17, "end": 24, "label": "ANSWER"}, {"start": 51, "end": 55, "label": "ANSWER"}
OTHER = "Lamps give light at night."


@pytest.fixture
def jsonl(tmp_path):
    return lambda *rows: save_jsonl(tmp_path / "a.jsonl", rows)


@pytest.mark.parametrize(
    ("before", "shift"), [("🎉🎉🎉 ", 7), ("🎉🎉🎉 ", 4), ("👩‍🚒👩‍🚒👩‍🚒 ", 4), ("Hi\r\nyou\r\n", 7)]
)
def test_doccano_counts_utf16_units_unless_the_spans_show_otherwise(jsonl, before, shift):
    row = {"text": before + FERRY, "question": "When?", "label": [[20 + shift, 24 + shift, "A"]]}
    assert by_question(jsonl(row)) == {"When?": ["dawn"]}


def test_doccano_keeps_to_its_own_count_where_both_give_whole_words(jsonl):
    path = jsonl({"text": "🎉🎉🎉🎉 red big van", "question": "Which?", "label": [[9, 12, "A"]]})
    assert by_question(path) == {"Which?": ["red"]}
    assert by_question(path, offsets="characters") == {"Which?": ["big"]}


def test_an_imported_answer_is_no_label_unless_it_is_named(jsonl):
    shared = {"text": FERRY, "answer": "dusk"}
    path = jsonl(
        shared | {"question": "A?", "label": []}, shared | {"question": "B?", "label": [[17, 24, "A"]]}
    )
    assert by_question(path) == {"A?": None, "B?": ["at dawn"]}
    assert by_question(path, columns={"answer": "answer"}) == {"A?": ["dusk"], "B?": ["dusk"]}


def test_marked_spans_that_are_not_wanted_leave_questions_unlabelled(jsonl):
    assert by_question(jsonl(prodigy("A?", "accept", spans=[DAWN])), columns={"answer": ""}) == {"A?": None}


def test_entities_beside_an_answer_are_not_doccanos(jsonl):
    entities = [{"start_offset": 4, "end_offset": 9, "label": "BOAT"}]
    assert by_question(jsonl({"text": FERRY, "question": "A?", "answer": "dusk", "entities": entities})) == {
        "A?": ["dusk"]
    }


def test_a_label_called_answer_is_no_question(jsonl):
    path = jsonl({"text": FERRY, "prompt": "When?", "label": [[17, 24, "ANSWER"]]})
    assert "--column question=NAME" in refusal(path)
    assert by_question(path, columns={"question": "prompt"}) == {"When?": ["at dawn"]}


def test_label_studio_annotators_vote_once_each(tmp_path):
    marked, empty = {"result": [span_result(), span_result(51, 55, "dusk")]}, {"result": []}
    tasks = [
        task(1, marked, empty, empty, text=FERRY, question="A?"),
        task(2, marked, marked, empty, text=FERRY, question="B?", answer="ferry"),
    ]
    assert by_question(save_json(tmp_path / "a.json", tasks)) == {"A?": [], "B?": ["at dawn", "dusk"]}


def test_label_studios_flat_span_beats_an_imported_answer(tmp_path):
    header = ["text", "question", "answer", "id", "annotation_id", "annotator", "label"]
    rows = [
        [FERRY, "A?", "dusk", 1, 1, 1, json.dumps([span_result()["value"]])],
        [FERRY, "B?", "dusk", 2, 2, 1, ""],
    ]
    assert by_question(save_csv(tmp_path / "a.csv", [header, *rows])) == {"A?": ["at dawn"], "B?": None}


def test_haystacks_table_marks_not_given(tmp_path):
    header = ["question_id", "question", "text", "answer_start", "answer_category", "context"]
    rows = [[1, "A?", "at dawn", 17, "SHORT", FERRY], [2, "B?", "", 0, "NOT_GIVEN", FERRY]]
    assert by_question(save_csv(tmp_path / "a.csv", [header, *rows])) == {"A?": ["at dawn"], "B?": []}


def prodigy(question, verdict, **fields):
    return {
        "text": FERRY,
        "meta": {"question": question},
        "_view_id": "spans_manual",
        "answer": verdict,
    } | fields


def test_prodigy(jsonl):
    path = jsonl(
        prodigy("Marked?", "accept", spans=[DAWN], tokens=[{"text": "The", "start": 0, "end": 3}]),
        prodigy("Marked?", "reject", spans=[DUSK]),
        prodigy("Marked?", "ignore"),
        prodigy("Empty?", "Accept "),
        prodigy("Rejected?", "reject", spans=[DAWN]),
        prodigy("Ignored?", "ignore", spans=[]),
        prodigy("Typed?", "accept", _view_id="blocks", user_input="Dusk"),
    )
    assert by_question(path) == {
        "Marked?": ["at dawn"],
        "Empty?": [],
        "Rejected?": None,
        "Ignored?": None,
        "Typed?": ["dusk"],
    }


def test_a_prodigy_task_that_only_judged_an_answer(jsonl):
    path = jsonl(
        *(prodigy(f"{verdict}?", verdict, _view_id="html", guess="dusk") for verdict in ("accept", "reject"))
    )
    assert "--column answer=NAME" in refusal(path)
    assert by_question(path, columns={"answer": "guess"}) == {"accept?": ["dusk"], "reject?": None}


ARGILLA = {
    "Marked?": [([DAWN], "submitted"), ([DUSK], "draft"), ([DAWN], "submitted")],
    "Empty?": [([], "submitted")],
    "Discarded?": [([DUSK], "discarded")],
    "Pending?": [],
}


@pytest.mark.parametrize("shape", ["nested", "flat", "version 1"])
def test_argilla(tmp_path, shape):
    def record(question, given):
        fields = {"context": FERRY, "question": question}
        responses = [{"value": value, "status": status, "user_id": "u"} for value, status in given]
        if shape == "nested":
            rated = {"quality": [{"value": 3, "user_id": "u"}]}
            return {
                "fields": fields,
                "responses": {"pick": responses} | rated,
                "suggestions": {"pick": {"value": [DUSK]}},
            }
        if shape == "version 1":
            return fields | {"pick": responses, "pick-suggestion": [DUSK], "external_id": None}
        values, statuses = map(list, zip(*given, strict=True)) if given else (None, None)
        return fields | {
            "pick.responses": values,
            "pick.responses.status": statuses,
            "pick.suggestion": [DUSK],
        }

    pq.write_table(pa.Table.from_pylist([record(*each) for each in ARGILLA.items()]), tmp_path / "a.parquet")
    assert by_question(tmp_path / "a.parquet") == {
        "Marked?": ["at dawn"],
        "Empty?": [],
        "Discarded?": None,
        "Pending?": None,
    }


def test_argilla_answers_that_were_typed(jsonl):
    responses = {
        "question": [{"value": "When?"}],
        "answer": [{"value": "At dawn."}],
        "note": [{"value": "easy"}],
    }
    assert by_question(jsonl({"fields": {"text": FERRY}, "responses": responses})) == {"When?": ["at dawn"]}


def test_dpr_takes_the_first_positive_passage_that_holds_an_answer(jsonl):
    positives = [{"title": "Lamps", "text": OTHER}, {"title": "Boats", "text": FERRY}]
    row = {
        "question": "When?",
        "answers": ["sunrise", "Dawn"],
        "positive_ctxs": positives,
        "negative_ctxs": [],
    }
    (read,) = read_rows(jsonl(row))
    assert (read["title"], spans(read), read["aliases"]) == ("Boats", [("dawn", 20)], ["sunrise"])
    assert "not in the passage" in refusal(jsonl(row | {"answers": ["sunrise"]}))
    assert "context is empty" in refusal(jsonl(row | {"positive_ctxs": []}))


def test_a_retrievers_list_of_passages(jsonl):
    passages = [OTHER, FERRY, "Dusk falls."]
    path = jsonl(
        {"question": "What returns?", "passages": passages, "answers": ["ferry", "boat"]},
        {"question": "What falls?", "passages": passages, "answers": ["dusk"], "gold": 2},
        {"question": "Who?", "passages": passages, "answers": ["Ana"]},
    )
    rows = {row["question"]: row for row in read_rows(path)}
    assert {
        name: (passages.index(row["context"]), spans(row), row["aliases"]) for name, row in rows.items()
    } == {
        "What returns?": (1, [("ferry", 34)], ["boat"]),
        "What falls?": (2, [("Dusk", 0)], []),
        "Who?": (0, [], []),
    }
    assert all(json.loads(row["meta"])["passages"] == passages and row["labelled"] for row in rows.values())
    assert "1 question had answers that are in none of the retrieved passages" in notes(path)
    assert by_question(jsonl({"question": "Who?", "contexts": passages, "gold": 1})) == {"Who?": None}
    assert "counted from 0" in refusal(jsonl({"question": "Who?", "contexts": passages, "gold": 3}))


@pytest.mark.parametrize("columns", [{}, {"answer": "answer.spans"}])
def test_drops_numbers_and_dates_are_never_unanswerable(tmp_path, columns):
    def pair(question, number="", year="", spans=()):
        date = {"day": "", "month": "", "year": year}
        return {
            "question": question,
            "query_id": question,
            "answer": {"number": number, "date": date, "spans": spans},
        }

    pairs = [
        pair("When?", spans=["at dawn"]),
        pair("How many?", number="2"),
        pair("Which year?", year="1990"),
    ]
    path = save_json(tmp_path / "a.json", {"boats_1": {"passage": FERRY, "qa_pairs": pairs, "wiki_url": "x"}})
    assert "a number or a date" in refusal(path, columns=columns)
    assert by_question(path, columns=columns, skip_invalid=True) == {"When?": ["at dawn"]}


@pytest.mark.parametrize(
    ("ranges", "validated", "expected"),
    [
        ("17:25|17:24,51:55|None", "", ["at dawn,", "at dawn", "dusk"]),
        ("4:10|None", "", ["ferry"]),
        ("17:24,51:55|None|None", "", []),
        ("4:10|51:55", '{"none": 1, "51:55": 2}', ["dusk"]),
        ("4:10|51:55", '{"none": 2, "51:55": 1}', []),
    ],
)
@pytest.mark.parametrize("columns", [{}, {"answer": "answer_char_ranges"}])
def test_newsqas_ranges(tmp_path, ranges, validated, expected, columns):
    rows = [
        ["story_text", "question", "answer_char_ranges", "validated_answers"],
        [FERRY, "A?", ranges, validated],
    ]
    assert by_question(save_csv(tmp_path / "a.csv", rows), columns=columns) == {"A?": expected}


PAIRS = [{"question": "A?", "answer": "dawn"}, {"question": "B?", "answer": "dusk"}]
SHORT = [{"q": "A?", "a": {"text": "dawn"}}, {"q": "B?", "a": {"text": "dusk"}}]
NESTED = [
    ([{"text": OTHER, "qa": []}, {"text": FERRY, "faq": PAIRS}], {}),
    ({"context": FERRY, "easy": PAIRS[:1], "hard": PAIRS[1:]}, {}),
    ({"title": "T", "documents": [{"passage": FERRY, "questions": PAIRS}]}, {}),
    ({"books": [{"name": "N", "sections": [{"content": FERRY, "items": PAIRS}]}]}, {}),
    ({"context": FERRY, "pairs": {"q1": PAIRS[0], "q2": PAIRS[1]}}, {}),
    ({"context": FERRY, "pairs": {"question": ["A?", "B?"], "answer": ["dawn", "dusk"]}}, {}),
    ({"context": FERRY, "questions": ["A?", "B?"], "answers": ["dawn", "dusk"]}, {}),
    ({"contexts": [FERRY] * 2, "questions": ["A?", "B?"], "answers": ["dawn", "dusk"]}, {}),
    ({"questions": [pair | {"context": FERRY} for pair in PAIRS]}, {}),
    ({"body": FERRY, "rows": SHORT}, {"context": "body", "question": "q", "answer": "a"}),
    (
        {"doc": {"body": FERRY}, "rows": SHORT},
        {"context": "doc.body", "question": "rows.q", "answer": "rows.a.text"},
    ),
    ([pair | {"hits": [{"body": FERRY}, {"body": OTHER}]} for pair in PAIRS], {"context": "hits[0].body"}),
    (
        [{"in": {"doc": FERRY, "ask": pair["question"]}, "out": [{"v": pair["answer"]}]} for pair in PAIRS],
        {"context": "in.doc", "question": "in.ask", "answer": "out.v"},
    ),
    (
        {
            "data": [
                {
                    "text": FERRY,
                    "questions": [
                        {"q": "A?", "consensus": {"s": 20, "e": 24}},
                        {"q": "B?", "consensus": {"s": 51, "e": 55}},
                    ],
                }
            ]
        },
        {"question": "q", "answer": "consensus"},
    ),
    (
        {
            "story": FERRY,
            "questions": [{"input_text": "A?"}, {"input_text": "B?"}],
            "answers": [{"span_text": "dawn"}, {"span_text": "dusk"}],
        },
        {"question": "questions.input_text"},
    ),
]


@pytest.mark.parametrize(("document", "columns"), NESTED)
def test_questions_nested_under_any_key_and_paths_into_fields(tmp_path, document, columns):
    assert by_question(save_json(tmp_path / "a.json", document), columns=columns) == {
        "A?": ["dawn"],
        "B?": ["dusk"],
    }


def test_a_path_leaves_the_other_fields_in_meta_and_a_wrong_one_is_refused(jsonl):
    path = jsonl({"doc": {"body": FERRY, "page": 3}, "question": "A?", "gold": {"value": "dawn"}})
    columns = {"context": "doc.body", "answer": "gold.value"}
    assert json.loads(read_rows(path, columns=columns)[0]["meta"]) == {"doc": {"page": 3}}
    assert 'asks for "valeu"' in refusal(path, columns=columns | {"answer": "gold.valeu"})


def test_lists_of_questions_and_answers_must_be_as_long(jsonl):
    assert "2 questions but 1" in refusal(
        jsonl({"context": FERRY, "questions": ["A?", "B?"], "answers": ["dawn"]})
    )


def test_no_layout_changes_what_it_is_given():
    documents = [document for document, _ in NESTED]
    documents += [json.loads(path.read_text("utf-8")) for path in CASES.glob("[al]*.json")]
    documents += [json.loads(path.read_text("utf-8").splitlines()[0]) for path in CASES.glob("[dp]*.jsonl")]
    given = copy.deepcopy(documents)
    assert list(LayoutReader(Columns({})).read(("", document) for document in given))
    assert given == documents


@pytest.mark.parametrize(
    "fields",
    [
        {"answer": "accept", "spans": "[{'start': 17, 'end': 24, 'label': 'ANSWER'}]"},
        {"label": '[[17, 24, "ANSWER"]]'},
    ],
)
def test_an_export_that_passed_through_a_csv_file(tmp_path, fields):
    path = save_csv(tmp_path / "a.csv", [["text", "question", *fields], [FERRY, "When?", *fields.values()]])
    assert by_question(path, columns={"answer": "label"} if "label" in fields else {}) == {
        "When?": ["at dawn"]
    }


def test_questions_nested_under_annotations_are_not_doccanos(tmp_path):
    row = {"text": FERRY, "annotations": [{"question": "When?", "answer": "at dawn"}]}
    assert by_question(save_jsonl(tmp_path / "a.jsonl", [row])) == {"When?": ["at dawn"]}
