"""The evaluation page, mostly from readings that are made up here, so that each outcome is known."""

import csv
import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import trainer
from tests.browser import MARKUP, look_at
from tests.tiny import row, table, toy, toy_rows
from trainer.data.loading import load
from trainer.errors import TrainerError
from trainer.files import claimed_file
from trainer.model.calibration import Calibration
from trainer.model.decoding import NO_CANDIDATE, Candidate
from trainer.scoring import evaluate as evaluating
from trainer.scoring.coverage import Coverage
from trainer.scoring.readings import Found, Readings
from trainer.scoring.report.outcomes import SHOWN_LABEL_ERRORS, SHOWN_QUESTIONS
from trainer.scoring.report.page import readings_page
from trainer.scoring.report.slices import question_word

FERRY = "The old ferry leaves at dawn from the north pier."
OTHER = "Buses go at noon."
FILLER = "Waves roll by. " * 4000


def case(id_, gold, said, lead=8.0, context=FERRY, question=None, others=(), **columns):
    """A question, and a reader's candidate in each passage. It finds `said` in the last that has it."""
    passages = [context, *others]
    where = max(number for number, passage in enumerate(passages) if said in passage)
    start = passages[where].index(said)
    candidates = [NO_CANDIDATE] * len(passages)
    candidates[where] = Candidate(said, start, start + len(said), lead)
    columns = {"domain": "boats", "labelled": True, "meta": json.dumps({"passages": passages})} | columns
    return row(id_, context, question or f"When is {id_}?", gold, **columns), Found(
        candidates, 0 if gold else where
    )


def readings_of(*cases):
    rows, found = zip(*cases, strict=True)
    return Readings(load(table(*rows)), list(found), threshold=0.0)


def text_of(page):
    return " ".join(re.sub("<.*?>", " ", page).split())


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    hostile = f"{MARKUP}\x1b[31m"
    readings = readings_of(
        case("exact", "at dawn", "at dawn"),
        case("boundary", "at dawn", "dawn from"),
        case("place", "at dawn", "north pier", lead=12),
        case("unsure", "at dawn", "old ferry", lead=1),
        case("missed", "at dawn", "at dawn", lead=-3),
        case("false", None, "dawn", lead=10),
        case("silent", None, "dawn", lead=-9),
        case("elsewhere", "at dawn", "noon", lead=11, others=["Trams stop.", OTHER]),
        case("long", "at dawn", "lighthouse", lead=2, context=f"{FILLER}{FERRY}{FILLER}lighthouse{FILLER}"),
        case("arabic", "الفجر", "الفجر", context="تغادر العبارة عند الفجر.", question="متى تغادر؟"),
        case(
            "chinese", "早上八点", "八点", context="😀书店每天早上八点开门。", question="书店什么时候开门？"
        ),
        case(MARKUP, MARKUP, MARKUP, context=f"See {hostile}", question=MARKUP, domain=f'"{MARKUP}'),
    )
    path = tmp_path_factory.mktemp("page") / "page.html"
    path.write_text(readings_page(readings, MARKUP, [MARKUP]), encoding="utf-8")
    fields = """
    questions: Object.fromEntries(all("#questions .example").map((each) => {
      const marked = (kind) => [...each.querySelectorAll(`.pair .${kind}`)].map((span) => span.textContent);
      return [each.querySelector(".about bdi:last-child").textContent, {
        outcome: each.dataset.outcome,
        marks: ["answer", "predicted", "held-back"].map((kind) => marked(kind).join("")),
        headings: [...each.querySelectorAll("h4")].map((heading) => heading.textContent),
        direction: frames[0].getComputedStyle(each.querySelector(".pair p")).direction,
        length: each.querySelector(".pair").textContent.length,
      }];
    })),
    suspects: texts("#suspects .about bdi:last-child"),
    outcomes: cells("#outcomes tbody tr"),
    slices: cells("#slices tbody tr"),
    curve: all("polyline")[0].getBBox().width,
    underline: frames[0].getComputedStyle(all(".pair .predicted")[0]).textDecorationLine,
    highlight: frames[0].getComputedStyle(all(".pair .answer")[0]).backgroundColor,
    filtered: [["words", "LIGHTHOUSE"], ["outcome", "wrong place"], ["domain", "boats"]].map(
      ([id, value]) => withFilter(id, value, () => visible("#questions .example").length)),
    """
    return look_at(path, fields, width=420)


def test_each_answer_is_sorted_and_marked_in_its_passage(page):
    assert {id_: (each["outcome"], *each["marks"]) for id_, each in page["questions"].items()} == {
        "exact": ("exactly right", "at dawn", "at dawn", ""),
        "boundary": ("wrong boundary", "at dawn", "dawn from", ""),
        "place": ("wrong place", "at dawn", "north pier", ""),
        "unsure": ("wrong place", "at dawn", "old ferry", ""),
        "missed": ("missed", "at dawn", "", "at dawn"),
        "false": ("answered where there was no answer", "", "dawn", ""),
        "silent": ("rightly silent", "", "", "dawn"),
        "elsewhere": ("wrong place", "at dawn", "noon", ""),
        "long": ("wrong place", "at dawn", "lighthouse", ""),
        "arabic": ("exactly right", "الفجر", "الفجر", ""),
        "chinese": ("wrong boundary", "早上八点", "八点", ""),
        MARKUP: ("exactly right", MARKUP, MARKUP, ""),
    }
    assert page["underline"] == "underline"
    assert page["highlight"] != "rgba(0, 0, 0, 0)"


def test_the_surest_mistakes_come_first(page):
    order = ["place", "elsewhere", "false", "long", "unsure", "missed", "boundary", "chinese"]
    assert list(page["questions"])[:8] == order


def test_lists_long_passages_and_right_to_left_text(page):
    questions = page["questions"]
    assert questions["elsewhere"]["headings"] == ["passage 1 of 3, the labelled one", "passage 3 of 3"]
    assert questions["long"]["length"] < 1200
    assert (questions["arabic"]["direction"], questions["exact"]["direction"]) == ("rtl", "ltr")
    assert not page["overflows"]


def test_the_figures(page):
    assert page["outcomes"][0] == ["wrong place", "4", "", "33.3"]
    slices = {name: (count, f1) for name, count, f1, *_ in page["slices"]}
    assert slices["no answer"] == ("2", "50.0")
    assert slices["1,000 words or more"] == ("1", "0.0")
    assert slices["什么"] == ("1", "66.7")
    assert page["curve"] > 100
    assert "score is not calibrated" in page["text"]


def test_likely_label_errors_are_sure_answers_in_the_labelled_passage(page):
    assert page["suspects"] == ["place", "false"]


def test_the_filters(page):
    assert page["filtered"] == [1, 4, 11]


def test_markup_stays_text_and_nothing_is_fetched(page):
    assert (page["title"], page["injected"], page["fetched"]) == (MARKUP, 0, 0)
    assert MARKUP + r"\x1b[31m" in page["text"]


def test_a_calibrated_reader_is_not_called_uncalibrated():
    readings = replace(readings_of(case("a", "dawn", "dawn")), calibration=Calibration(1.0, -8.0))
    assert "is meant as the chance of that, and is off by 0.50" in text_of(readings_page(readings, "x"))


def test_a_reader_that_finds_nothing_still_gets_a_page():
    readings = replace(readings_of(case("a", "dawn", "dawn")), found=[Found([NO_CANDIDATE], 0)])
    assert "missed 1" in text_of(readings_page(readings, "x"))


def test_a_large_set_gives_a_small_page_that_keeps_its_rare_mistakes():
    cases = [case(f"q{n}", "dawn", "pier", context=FERRY + FILLER[:3000]) for n in range(1500)]
    page = readings_page(readings_of(*cases, case("rare", "at dawn", "dawn")), "x")
    assert page.count('<article class="example"') == SHOWN_QUESTIONS + SHOWN_LABEL_ERRORS
    assert "When is rare?" in page
    assert len(page) < 1_000_000


def test_each_threshold_in_the_table_gives_its_row():
    rng = np.random.default_rng(0)
    cases = [
        case(f"q{n}", "dawn", "dawn" if lead > rng.normal() else "pier", lead, f"{FERRY} {n}")
        for n, lead in enumerate(rng.normal(0, 3, 80).tolist())
    ]
    readings = readings_of(*cases)
    settings = Coverage.of(readings).settings()
    assert [each.threshold for each in settings if each.in_use] == [0]
    assert (settings[0].coverage, settings[-1].coverage) == (10, 100)
    for setting in settings:
        scores = replace(readings, threshold=setting.threshold).scores()
        assert setting.coverage == pytest.approx(100 * scores.answered.mean())
        assert setting.precision.mean == pytest.approx(scores.per_question[scores.answered, 0].mean())


def test_a_false_answer_counts_from_whichever_passage_it_comes():
    readings = readings_of(case("a", "dawn", "dawn"), case("b", None, "noon", others=[OTHER]))
    (in_use,) = (each for each in Coverage.of(readings).settings() if each.in_use)
    assert (in_use.coverage, in_use.precision.mean) == (100, 50)


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("In what year?", "what"),
        ("How many?", "how many"),
        ("Is it somewhat red?", "is"),
        ("¿Quién?", "quién"),
    ],
)
def test_question_words(question, word):
    assert question_word(question) == word


def suspects_in(path):
    section = re.search('<details id="suspects">.*?</details>', path.read_text(), re.DOTALL)
    return re.findall(r"<bdi>(farm-\d+-\d+)</bdi>", section[0]) if section else []


def test_only_questions_that_the_model_never_trained_on_are_called_mislabelled(
    trained_model, tmp_path, monkeypatch
):
    def suspects(*rows):
        # Every other label says "no answer", which the reader is sure is wrong.
        none = {"answers": {"text": [], "answer_start": []}}
        data = table(*(each | none if number % 2 else each for number, each in enumerate(rows)))
        trainer.evaluate(data, model=trained_model, report=tmp_path / "a.html", overwrite=True)
        return {id_.split("-")[1] for id_ in suspects_in(tmp_path / "a.html")}

    trained, fresh = toy_rows(20), toy_rows(20, seed=7)
    assert suspects(*trained, *fresh) == {"7"}
    assert "The 20 questions that it may have been trained on" in text_of((tmp_path / "a.html").read_text())
    monkeypatch.setattr(evaluating, "MOST_KEYS", 100)
    assert suspects(*fresh) == {"7"}
    assert suspects(*trained, *fresh) == set()


def test_predictions_get_the_page_without_what_needs_scores(tmp_path):
    context = "At dawn it rains. The ferry leaves at dawn sharp, or at dawn."
    start = context.index("dawn sharp")
    rows = [row(id_, context, "When?", "dawn sharp") for id_ in ("near", "invented", "absent")]
    predictions = {"near": "dawn", "invented": "sunrise"}
    trainer.evaluate(table(*rows), predictions=predictions, report=tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text()
    assert f'{context[:start]}<span class="answer predicted">dawn</span>' in page
    outcomes = re.findall(r'data-outcome="(.*?)"', page)
    assert outcomes == ["wrong place", "no prediction", "wrong boundary"]
    assert not re.search("label errors|coverage|score [0n]", text_of(page))


def test_the_page_is_claimed_before_the_model_is_loaded(tmp_path):
    out = tmp_path / "mine.html"
    out.write_text("mine")
    with pytest.raises(TrainerError, match="--overwrite"):
        trainer.evaluate(toy(2), model="nowhere", report=out)
    with claimed_file(out, True), pytest.raises(TrainerError, match="Another run"):
        trainer.evaluate(toy(2), model="nowhere", report=out, overwrite=True)
    with pytest.raises(TrainerError, match="No id"):
        trainer.evaluate(toy(2), predictions={"x": "y"}, report=out, overwrite=True)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("mine.html", "mine")]


@pytest.mark.parametrize("name", ["p.json", "link.html", "model/config.json", "s3://bucket/a.html"])
def test_the_page_replaces_no_input(name, trained_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(trained_model, "model")
    (tmp_path / "p.json").write_text('{"farm-0-0": "attic"}')
    (tmp_path / "link.html").symlink_to("p.json")
    source = {"model": "model"} if name.startswith("model") else {"predictions": "p.json"}
    with pytest.raises(TrainerError, match=r"ends in \.html|is an input|is a URL"):
        trainer.evaluate(toy(2), report=name, overwrite=True, **source)


def test_details_are_for_people_and_can_still_be_scored(trained_model, tmp_path):
    rows = [
        row(
            "=a", "the lamp is in the attic", "=where is the lämp?", "attic", aliases=["loft"], labelled=True
        ),
        row("b", "the lamp is in the tower", "where is the lamp?", labelled=True),
        row("c", "the lamp is in the cellar", "where is the lamp?", labelled=False),
    ]
    data, out = table(*rows), tmp_path / "p.csv"
    answers = trainer.predict(data, model=trained_model, out=out, details=True)
    assert out.read_bytes().startswith(b"\xef\xbb\xbfId,Question,Predicted,Gold,Score,Start,End,Passage\r\n")
    first, *others = list(csv.reader(out.read_text("utf-8").splitlines()))[1:]
    score = f"{answers['=a'].score:.3f}"
    assert first == ["'=a", "'=where is the lämp?", "attic", "attic | loft", score, "19", "24", "0"]
    assert [cells[3] for cells in others] == ["(no answer)", ""]
    assert trainer.evaluate(data, predictions=out).per_question[:, 0].tolist() == [100, 0]
    with pytest.raises(TrainerError, match=r"ends in \.csv"):
        trainer.predict(data, model=trained_model, out=tmp_path / "p.json", details=True)
