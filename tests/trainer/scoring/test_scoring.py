import json

import numpy as np
import pytest

import augment
import trainer
from tests.tiny import row, table, toy, toy_rows
from trainer.data.loading import load
from trainer.errors import TrainerError
from trainer.model.decoding import Answer
from trainer.scoring.intervals import bootstrap
from trainer.scoring.predictions import read_predictions, write_predictions


def score(context, gold, said, lang=None, **columns):
    scores = trainer.evaluate(
        table(row("q", context, "?", gold, labelled=True, **columns)), predictions={"q": said}, lang=lang
    )
    return round(scores.f1), scores.em


@pytest.mark.parametrize(
    ("context", "gold", "said", "lang", "expected"),
    [
        ("by The Old Mill.", "The Old Mill", "old mill!", None, (100, 100)),
        ("by the old mill", "old mill", "mill pond", None, (50, 0)),
        ("by the old mill", "old mill", "", None, (0, 0)),
        ("by the old mill", None, "", None, (100, 100)),
        ("by the old mill", None, "the", None, (100, 100)),
        ("by the old mill", None, ".", None, (100, 100)),
        ("by the old mill", None, "mill", None, (0, 0)),
        ("书店每天早上八点开门。", "早上八点", "八点。", None, (67, 0)),
        ("書店は火曜日が休みです", "火曜日", "「火曜日」", "ja", (100, 100)),
        ("an der alten Mühle", "der alten Mühle", "„alten Mühle“", "de", (100, 100)),
    ],
)
def test_f1_and_exact_match(context, gold, said, lang, expected):
    assert score(context, gold, said, lang) == expected


def test_aliases_count_as_gold():
    assert score("in New York", "New York", "NYC", aliases=["NYC"]) == (100, 100)


def test_missing_predictions_are_wrong_and_unlabelled_questions_are_not_scored():
    data = table(
        row("a", "red", "?", "red", domain="x", labelled=True),
        row("b", "red", "?", domain="y", labelled=True),
        row("c", "red", "?", domain="y", labelled=False),
    )
    result = trainer.evaluate(data, predictions={"a": "red", "c": ""}).to_dict()
    assert (result["f1"], result["count"], result["missing"]) == (50, 2, 1)
    assert result["by_domain"]["x"] == result["answerable"] == {"f1": 100, "em": 100, "count": 1}
    assert result["by_domain"]["y"] == result["unanswerable"] == {"f1": 0, "em": 0, "count": 1}


def test_predictions_for_other_questions_are_refused():
    with pytest.raises(TrainerError, match="No id"):
        trainer.evaluate(toy(3), predictions={"other": "x"})


def test_repeated_ids_are_refused():
    with pytest.raises(TrainerError, match="names 2 questions"):
        trainer.evaluate([load(toy(3))] * 2, predictions={"farm-0-0": "x"})


def test_published_predictions_get_the_published_score(shared_data):
    questions, _ = augment.read_table(shared_data / "robustqa" / "oodomain_val")
    scores = trainer.evaluate(
        questions, predictions=shared_data / "robustqa/published_baseline_val_predictions.csv"
    )
    assert (round(scores.f1, 2), round(scores.em, 2), scores.count) == (48.43, 33.25, 382)


AWKWARD = ["=1+1", "'=1+1", "-5", "@home", "'tis", 'a "b", c', "two\r\nlines", "a\u2028b", "", "007", "东京"]


@pytest.mark.parametrize("suffix", [".json", ".csv", ".parquet"])
def test_prediction_files_round_trip(suffix, tmp_path):
    texts = {f"={number}": text for number, text in enumerate(AWKWARD)}
    write_predictions(tmp_path / f"p{suffix}", {id_: Answer(t, 0, len(t), 0.5) for id_, t in texts.items()})
    assert read_predictions(tmp_path / f"p{suffix}") == texts


def test_a_spreadsheet_does_not_run_predictions(tmp_path):
    write_predictions(tmp_path / "p.csv", {"+id": Answer("=SUM(A1)", 0, 8, 0.5)})
    assert (tmp_path / "p.csv").read_text().splitlines() == ["Id,Predicted", "'+id,'=SUM(A1)"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffId;Predicted\r\na;x, y\r\n;\r\n",
        'Run 3\n\n"id","predicted",\na,"x, y",',
        "ID\tPredicted\ra\tx, y",
        'Predicted,score,Id\n"x, y",1,a',
    ],
)
def test_csv_as_people_save_it(text, tmp_path):
    (tmp_path / "p.csv").write_bytes(text.encode())
    assert read_predictions(tmp_path / "p.csv") == {"a": "x, y"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("p.csv", b"a,b\n1,2", "no header"),
        ("p.csv", b"id,PredictionString\na,x", "id,PredictionString.*rename"),
        pytest.param("p.json", b"[" * 200_000, "not a prediction file", id="deep"),
        ("p.csv", b"Id,Predicted\na,x\na,y", "two different answers"),
        ("p.csv", b"Id,Predicted\na,x,y", "line 2"),
        ("p.csv", b"Id,Predicted\na,caf\xe9", "UTF-8"),
        ("p.json", json.dumps({"a": 1}).encode(), "not text"),
        ("p.json", b"[]", "not one object"),
        ("p.parquet", b"junk", "not a prediction file"),
    ],
)
def test_a_bad_prediction_file_is_named(name, content, cause, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TrainerError, match=f"{name}.*{cause}"):
        read_predictions(tmp_path / name)


def right_on(rows, numbers):
    return {r["id"]: r["answers"]["text"][0] if n in numbers else "wrong" for n, r in enumerate(rows)}


@pytest.mark.parametrize(
    ("a", "b", "gain", "verdict"),
    [
        (range(50), range(70), 20, "better"),
        (range(70), range(50), -20, "worse"),
        (range(50), range(20, 72), 2, "cannot tell"),
        (range(50), range(50), 0, "cannot tell"),
    ],
)
def test_compare_gives_a_paired_verdict(a, b, gain, verdict):
    rows = toy_rows(100)
    overall = trainer.compare(table(*rows), right_on(rows, a), right_on(rows, b)).overall
    assert (overall.f1.mean, overall.verdict) == (pytest.approx(gain), verdict)


def test_a_few_passages_give_no_verdict():
    rows = toy_rows(4)
    assert (
        trainer.compare(table(*rows), right_on(rows, []), right_on(rows, range(4))).overall.verdict
        == "cannot tell"
    )


def test_the_interval_is_as_wide_as_the_passages_make_it():
    by_passage = np.random.default_rng(0).normal(size=200)
    (interval,) = bootstrap(by_passage.repeat(10)[None, :, None], np.arange(200).repeat(10))
    assert interval.high - interval.low == pytest.approx(2 * 1.96 * by_passage.std() / 200**0.5, rel=0.07)


def test_seeds_that_disagree_widen_the_interval():
    seeds = np.array([-1.0, 2.0, 2.0])[:, None, None] * np.ones((1, 50, 1))
    (interval,) = bootstrap(seeds, np.arange(50))
    assert interval.low < 0 < interval.mean == 1


def test_a_language_is_known_by_its_code_in_any_spelling():
    assert score("by the mill", "the mill", "mill", "EN-us") == (100, 100)
    with pytest.raises(TrainerError, match="language's code"):
        score("by the mill", "the mill", "mill", "english")


def test_predictions_for_two_files_with_the_same_ids_are_not_scored_against_one():
    with pytest.raises(TrainerError, match="several questions with the id 'farm-0-0'"):
        trainer.evaluate(toy(1), predictions={"farm-0-0": "attic", "farm-0-0~3fa9c1": "tower"})
