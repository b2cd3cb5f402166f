"""Real files, as their makers published them."""

import pytest

from augment.reading import ReadOptions, read_table
from tests.augment.reading.samples import spans

SUBJQA = ReadOptions(
    columns={"context": "review", "answer": "human_ans_spans", "answer_start": "human_ans_indices"},
    skip_invalid=True,
)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("wild/covid_qa.json.gz", ReadOptions(), {"questions": 1380, "repaired": 234}),
        ("wild/amqa_haystack_export.json.gz", ReadOptions(), {"questions": 1723, "repaired": 6}),
        ("wild/adversarial_qa.jsonl.gz", ReadOptions(), {"questions": 3000, "repaired": 0}),
        ("wild/squad_v2_dev_half.json.gz", ReadOptions(), {"questions": 6078, "unanswerable": 3168}),
        ("wild/squad_no_offsets.json.gz", ReadOptions(skip_invalid=True), {"rejected": 452}),
        (
            "wild/squad_no_offsets.json.gz",
            ReadOptions(locate_by_question=True),
            {"questions": 3997, "repaired": 3997},
        ),
        (
            "wild/subjqa_electronics.csv",
            SUBJQA,
            {"questions": 250, "unanswerable": 156, "repaired": 14, "rejected": 5},
        ),
        *(
            (f"wild/xquad.{lang}.json.gz", ReadOptions(), {"questions": 1190, "repaired": 0})
            for lang in ("en", "de", "zh")
        ),
        ("squad_dev.jsonl.gz", ReadOptions(), {"questions": 10507, "passages": 2067}),
        ("robustqa/oodomain_test", ReadOptions(), {"unlabelled": 4360, "unanswerable": 0}),
    ],
)
def test_counts(shared_data, name, options, expected):
    table, report = read_table(shared_data / name, options)
    assert report.to_manifest()["reading"].items() >= expected.items()
    assert all(row["context"].startswith(*span) for row in table.to_pylist() for span in spans(row))
