"""The JSON and Arrow layouts, each in the shape that its own tool writes."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.augment.reading.samples import (
    FERRY,
    question,
    read_rows,
    read_spans,
    refusal,
    save_csv,
    save_json,
    save_jsonl,
    spans,
)

DAWN = [("at dawn", 17)]


def squad(*qas, **paragraph):
    return {"data": [{"paragraphs": [{"context": FERRY, "qas": list(qas), **paragraph}], "title": "Boats"}]}


def qa(id="q1", answers=({"text": "at dawn", "answer_start": 17},), **others):
    return {"id": id, "question": "When?", "answers": list(answers), **others}


def outcomes(path):
    return {row["id"]: (spans(row), row["labelled"]) for row in read_rows(path)}


def test_squad_keeps_repeated_answers_and_every_other_field(tmp_path):
    answer = {"text": "at dawn", "answer_start": 17, "answer_id": 4}
    document = squad(qa(answers=[answer] * 2, source="own"), id="p7", source="web")
    (row,) = read_rows(save_json(tmp_path / "a.json", document))
    assert (row["id"], row["title"], spans(row)) == ("q1", "Boats", DAWN * 2)
    assert json.loads(row["meta"]) == {
        "paragraph_id": "p7",
        "source": "own",
        "paragraph_source": "web",
        "answer_fields": [{"answer_id": 4}] * 2,
    }


@pytest.mark.parametrize(
    ("qas", "labelled"),
    [
        ([qa("a", []), {"id": "b", "question": "Who?"}], [False, False]),
        ([qa("a", [], is_impossible=True), qa("b", [])], [True, False]),
        ([qa("a"), qa("b", [])], [True, True]),
        ([qa("a"), qa("b", [{"text": "", "answer_start": 0}], is_impossible="true")], [True, True]),
    ],
)
def test_no_answer_means_unanswerable_only_where_the_file_has_answers_or_says_so(tmp_path, qas, labelled):
    assert [row["labelled"] for row in read_rows(save_json(tmp_path / "a.json", squad(*qas)))] == labelled


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (qa("bad", is_impossible=True), "marked unanswerable but has an answer"),
        (qa("bad", [], is_impossible=False), "marked answerable but has no answer"),
        ({"id": "bad", "question": "Who?"}, "no answers field"),
        (qa("bad", [{"text": "", "answer_start": None, "answer_category": "YES"}]), "yes/no"),
        (qa("bad", [{"text": "at dawn", "answer_start": 17, "answer_category": "NO"}]), "yes/no"),
        (qa("bad", [{"text": "No", "answer_start": -1}]), "yes/no"),
        (qa("bad", [{"value": "at dawn"}]), "no text or offset"),
        (qa("bad") | {"question": " "}, "question is empty"),
        (qa("bad") | {"question": "Half an emoji: \ud83c"}, "half of a UTF-16 pair"),
    ],
)
def test_a_bad_question_is_refused_or_left_out(tmp_path, bad, cause):
    path = save_json(tmp_path / "a.json", squad(qa(), bad))
    assert cause in refusal(path)
    assert 'question 2, id "bad"' in refusal(path)
    assert read_spans(path, skip_invalid=True) == {"q1": DAWN}


@pytest.mark.parametrize("char_spans", [[[17, 23]], [17, 23], {"start": [17], "end": [23]}])
def test_mrqa_goes_by_its_char_spans(tmp_path, char_spans):
    detected = [{"text": "At Dawn!", "char_spans": char_spans}]
    qas = [
        {
            "qid": "q",
            "id": "x",
            "question": "When?",
            "answers": ["at dawn", "early"],
            "detected_answers": detected,
        }
    ]
    (row,) = read_rows(save_jsonl(tmp_path / "a", [{"header": {}}, {"context": FERRY, "qas": qas}]))
    assert (row["id"], spans(row), row["aliases"]) == ("q", DAWN, ["early"])


def test_an_mrqa_answer_that_was_never_detected_is_not_unanswerable(tmp_path):
    qas = [{"qid": "q", "question": "When?", "answers": ["early"], "detected_answers": []}]
    assert "not in the passage" in refusal(save_jsonl(tmp_path / "a", [{"context": FERRY, "qas": qas}]))


def span_result(start=17, end=24, text="at dawn", label="Answer"):
    value = {"start": start, "end": end, "text": text, "labels": [label]}
    return {"id": f"r{start}", "from_name": "answer", "to_name": "text", "type": "labels", "value": value}


def task(id, *annotations, **data):
    data = data or {"text": FERRY, "question": "When?"}
    return {"id": id, "data": data, "annotations": annotations, "predictions": [{"result": [span_result()]}]}


def test_label_studio_tells_a_skipped_task_from_an_unanswerable_one(tmp_path):
    tasks = [
        task(
            1, {"result": [span_result()]}, {"was_cancelled": True, "result": [span_result(51, 55, "dusk")]}
        ),
        task(2, {"was_cancelled": False, "result": []}),
        task(3, {"was_cancelled": True, "result": []}),
        task(4),
        task(5, {"result": [span_result(0, 7, "at\\ndawn")]}, text="at\ndawn", question="When?"),
    ]
    assert outcomes(save_json(tmp_path / "a.json", tasks)) == {
        "1": (DAWN, True),
        "2": ([], True),
        "3": ([], False),
        "4": ([], False),
        "5": ([("at\ndawn", 0)], True),
    }


def test_label_studio_choices_have_no_span(tmp_path):
    def chose(choice):
        result = {"type": "choices", "from_name": "verdict", "value": {"choices": [choice]}}
        return save_json(tmp_path / "a.json", [task(1, {"result": [result]})])

    assert "yes/no" in refusal(chose("Yes"))
    assert 'chose "Unclear"' in refusal(chose("Unclear"))
    assert outcomes(chose("No answer")) == {"1": ([], True)}


def test_label_studio_questions_that_were_typed_in_or_are_labels(tmp_path):
    typed = {"id": "r17", "type": "textarea", "from_name": "question", "value": {"text": ["When?"]}}
    tasks = [
        task(1, {"result": [span_result(), typed]}, text=FERRY),
        task(
            2, {"result": [span_result(label="Leaves?"), span_result(51, 55, "dusk", "Returns?")]}, text=FERRY
        ),
    ]
    rows = read_rows(save_json(tmp_path / "a.json", tasks))
    assert {row["question"]: spans(row) for row in rows} == {
        "When?": DAWN,
        "Leaves?": DAWN,
        "Returns?": [("dusk", 51)],
    }


def test_label_studio_spans_on_html_are_refused_by_name(tmp_path):
    result = span_result("/p[1]/text()[1]", "/p[1]/text()[1]")
    result["value"] |= {"startOffset": 17, "endOffset": 24, "globalOffsets": {"start": 17, "end": 24}}
    tasks = [task(1, {"result": [result]}, text=f"<p>{FERRY}</p>", question="When?")]
    assert "marked on HTML" in refusal(save_json(tmp_path / "a.json", tasks))


def test_label_studio_flat_exports(tmp_path):
    shared = {"text": FERRY, "question": "When?", "annotator": 1}
    rows = [
        shared | {"id": 1, "annotation_id": 9, "answer": [span_result()["value"]]},
        shared | {"id": 2, "annotation_id": None},
    ]
    table = [
        list(rows[0]),
        [FERRY, "When?", 1, 1, 9, json.dumps(rows[0]["answer"])],
        [FERRY, "When?", "", 2, "", ""],
    ]
    for path in (save_json(tmp_path / "min.json", rows), save_csv(tmp_path / "a.csv", table)):
        assert outcomes(path) == {"1": (DAWN, True), "2": ([], False)}


@pytest.mark.parametrize(
    "fields",
    [
        {"text": FERRY, "question": "When?", "label": [[17, 24, "ANSWER"]], "Comments": []},
        {"data": FERRY, "question": "When?", "label": [[17, 24, "ANSWER"]]},
        {
            "text": FERRY,
            "meta": {"question": "When?"},
            "annotations": [{"label": 3, "start_offset": 17, "end_offset": 24}],
        },
        {
            "text": FERRY,
            "entities": [{"id": 1, "label": "When?", "start_offset": 17, "end_offset": 24}],
            "relations": [],
        },
    ],
)
def test_doccano(tmp_path, fields):
    (row,) = read_rows(save_jsonl(tmp_path / "all.jsonl", [{"id": 1} | fields]))
    assert (row["question"], spans(row)) == ("When?", DAWN)


def test_a_doccano_text_with_no_span_is_unlabelled(tmp_path):
    rows = [
        {"id": n, "text": FERRY, "question": "When?", "label": label}
        for n, label in enumerate([[[17, 24, "A"]], []])
    ]
    assert outcomes(save_jsonl(tmp_path / "all.jsonl", rows)) == {"0": (DAWN, True), "1": ([], False)}


def test_fields_that_only_look_like_ours_go_to_meta(tmp_path):
    extra = {"start": "2021-05-01", "end": None, "paragraphs": 3, "op": "sale"}
    (row,) = read_rows(save_jsonl(tmp_path / "a.jsonl", [question() | extra]))
    assert (spans(row), row["op"], json.loads(row["meta"])) == (DAWN, "original", extra)


def test_a_marker_word_at_the_end_of_the_passage_means_unanswerable(tmp_path):
    row = question(context="Fine. ANSWERNOTFOUND", answer="ANSWERNOTFOUND", start=6)
    assert outcomes(save_jsonl(tmp_path / "a.jsonl", [row])) == {"q1": ([], True)}


ROWS = [question("a"), question("b", answer="dusk", start=51)]
BOTH = {"a": DAWN, "b": [("dusk", 51)]}


@pytest.mark.parametrize(
    "document",
    [
        ROWS,
        {"version": 1, "examples": ROWS},
        {name: [row[name] for row in ROWS] for name in ROWS[0]},
        {name: {str(index): row[name] for index, row in enumerate(ROWS)} for name in ROWS[0]},
        {row["id"]: {name: row[name] for name in ("context", "question", "answers")} for row in ROWS},
    ],
)
@pytest.mark.parametrize("indent", [None, 2])
def test_rows_in_a_json_document(tmp_path, document, indent):
    assert read_spans(save_json(tmp_path / "a.json", document, indent=indent)) == BOTH


@pytest.mark.parametrize("broken", [0, 1, 2])
def test_a_broken_json_line_spoils_only_itself(tmp_path, broken):
    lines = [json.dumps(row) for row in ROWS]
    lines.insert(broken, lines[0][:40])
    path = tmp_path / "a.jsonl"
    path.write_text("\n".join(lines))
    assert f"line {broken + 1}" in refusal(path)
    assert read_spans(path, skip_invalid=True) == BOTH


def test_the_format_is_told_from_the_content(tmp_path):
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "parquet.json")
    (tmp_path / "gzip.csv").write_bytes(gzip.compress(json.dumps(ROWS).encode()))
    with pa.ipc.new_file(tmp_path / "arrow.txt", pa.Table.from_pylist(ROWS).schema) as writer:
        writer.write_table(pa.Table.from_pylist(ROWS))
    assert [read_spans(path) for path in tmp_path.iterdir()] == [BOTH] * 3


def test_a_folder_saved_by_hugging_face_datasets(tmp_path):
    datasets = pytest.importorskip("datasets.dataset_dict")
    splits = {"train": ROWS, "validation": [question("c")]}
    saved = datasets.DatasetDict({name: datasets.Dataset.from_list(rows) for name, rows in splits.items()})
    saved.save_to_disk(tmp_path, num_shards={"train": 2, "validation": 1})
    (tmp_path / "train/cache-0123.arrow").write_bytes(next(tmp_path.glob("train/*.arrow")).read_bytes())

    assert read_spans(tmp_path / "train") == BOTH
    assert {row["id"]: row["domain"] for row in read_rows([tmp_path / name for name in splits])} == {
        "a": "train",
        "b": "train",
        "c": "validation",
    }
