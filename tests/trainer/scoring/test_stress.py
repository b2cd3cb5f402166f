"""The stress test, on a reader whose answers follow a rule, so that each figure can be foretold."""

import json
import random
import re
import string

import pytest
from click.testing import CliRunner
from rich.console import Console

import cli
from tests.browser import MARKUP, look_at
from tests.tiny import PLACES, row, table, toy_rows
from trainer.errors import TrainerError
from trainer.model.calibration import Calibration
from trainer.model.decoding import NO_CANDIDATE, Candidate
from trainer.model.reader import Reader
from trainer.scoring import stress as stressing
from trainer.scoring.stress import stress


class LiteralReader(Reader):
    """Understands one wording of the question, and leans to silence on a passage about another thing."""

    def __init__(self, model, options):
        self.name, self.decoder, self.calibration = model, "likeliest", Calibration()
        self.no_answer = options["no_answer"]

    def read(self, pairs):
        return ([(passage, question) for passage in passages] for question, passages in pairs)

    def decode(self, context, question, decoder):
        match = re.search(r"(\w+) is kept in the (\w+)", context)
        if not (match and re.fullmatch(r"Where is the \w+ kept\?", question)):
            return NO_CANDIDATE
        # It is shy of the attic, even where that is right.
        lead = -9 if match[1] not in question else -1 if match[2] == "attic" else 5
        return Candidate(match[2], *match.span(2), lead)


@pytest.fixture(autouse=True)
def literal(monkeypatch, request):
    if "trained_model" not in request.fixturenames:
        monkeypatch.setattr(stressing, "load_reader", LiteralReader)


def rows(count=32, extra=""):
    """Each question names a thing that only its own passage has. One in eight is in the attic."""
    rng, made = random.Random(0), []
    for number in range(count):
        thing, place = "".join(rng.choices(string.ascii_lowercase, k=8)), PLACES[number % 8]
        context = f"It was a long day for all of us. The {thing} is kept in the {place}. We went home.{extra}"
        made.append(row(f"q{number}", context, f"Where is the {thing} kept?", place, labelled=True))
    return made


def shown(result):
    console = Console(width=200, record=True)
    console.print(result)
    return console.export_text()


def test_each_copy_is_compared_with_its_own_original():
    data = rows()
    for each in data[:8]:
        each["question"] = each["question"].lower()
    result = stress(table(*data), model="rule", ops="move,spoken")
    move, spoken = result.operations.values()
    assert (result.made_to_answer, result.f1.mean) == (True, 75)
    assert move.difference[:3] == (0, 0, 0)
    assert spoken.copies.f1 == 0
    assert spoken.difference.low < spoken.difference.mean == -spoken.original_f1.mean() < -70
    assert "made to answer" in shown(result)


def test_search_and_false_answers_are_at_the_threshold():
    result = stress(table(*rows()), model="rule", ops=["absent"])
    assert result.threshold == 0
    assert {name: each.mean for name, each in result.search.items()} == {
        "score": 93.75,
        "f1": 87.5,
        "silent": 100,
    }
    assert {kind: each.mean for kind, each in result.false_answers.items()} == {
        "wrong passages": 0,
        "absent copies": 0,
    }
    (in_use,) = (each for each in result.precision if each.in_use)
    assert (in_use.coverage, in_use.precision.mean) == (43.75, 100)

    lax = stress(table(*rows()), model="rule", ops=["absent"], no_answer=10)
    assert (lax.search["score"].mean, lax.false_answers["wrong passages"].mean) == (50, 100)


def test_with_unanswerable_questions_the_reader_may_abstain_throughout():
    data = rows()
    for each in data[:4]:
        each["answers"] = {"text": [], "answer_start": []}
    result = stress(table(*data), model="rule", ops="move")
    assert (result.made_to_answer, result.f1.mean) == (False, 100 * 26 / 32)
    assert result.false_answers["unanswerable questions"].mean == 75
    assert "every figure is at --no-answer 0" in shown(result)


def test_the_sample_is_stated_and_does_not_depend_on_the_order():
    first, second = (
        stress(table(*data), model="rule", ops="rd", sample=12) for data in (rows(), rows()[::-1])
    )
    assert (first.sampled, first.total, first.search["score"].questions) == (12, 32, 12)
    assert first.to_dict() == second.to_dict()
    assert "A sample of 12 of the 32 questions" in shown(first)


def test_what_cannot_be_measured_is_named():
    data = table(row("a", "Die Lampe steht seit Jahren oben auf dem Dachboden.", "Wo?", "Dachboden"))
    result = stress(data, model="rule", lang="de")
    assert {"rs", "rd"} <= result.operations.keys()
    assert result.search == result.false_answers == {}
    text = shown(result)
    assert "Skipped sr, ri, entity, reword, decoy, spoken: not available for --lang de." in text
    assert re.search("Skipped .*absent: nothing to change", text)
    assert "leaves out 1 of 1" in text


@pytest.mark.parametrize(
    ("options", "message"),
    [({"ops": "cloze"}, "no original"), ({"ops": "nope"}, "not an operation"), ({"sample": 0}, "sample")],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(TrainerError, match=message):
        stress(table(*rows(2)), model="rule", **options)


def test_the_page(tmp_path):
    stress(table(*rows(extra=f" {MARKUP}")), model="rule", ops="move,spoken", report=tmp_path / "a.html")
    fields = """
    operations: cells("#operations tbody tr"), abstaining: cells("#abstaining tbody tr"),
    broken: all(".broken").map((each) => each.querySelectorAll(".example").length),
    """
    page = look_at(tmp_path / "a.html", fields)
    assert page["operations"][1][:5] == ["spoken questions spoken", "32", "100.0", "0.0", "-100.0"]
    assert page["abstaining"][0][:3] == ["search score", "32", "93.8"]
    assert (page["broken"], page["injected"], page["fetched"]) == ([5], 0, 0)
    assert MARKUP in page["text"]


def test_the_command_with_a_real_reader_under_every_operation(trained_model, tmp_path):
    data, page = tmp_path / "val.jsonl", tmp_path / "a.html"
    data.write_text("\n".join(map(json.dumps, toy_rows(20, 1))))
    arguments = ["stress", data, "--model", trained_model, "--sample", 12, "--json", "--report", page]
    run = CliRunner().invoke(cli.qa_train, list(map(str, arguments)), catch_exceptions=False)
    result = json.loads(run.stdout, parse_constant=pytest.fail)
    assert "F1 under each operation" in page.read_text()
    assert result["f1"]["mean"] > 90
    assert {"rd", "typo", "spoken"} <= result["operations"].keys()
    assert "Optimistic: 12 of these questions chose this model's checkpoint." in result["notes"]
