import io
import json
import re

import pytest
from click.testing import CliRunner
from rich.console import Console

from augment import AugmentOptions, generate, preview, validate
from cli import qa_aug
from tests.augment.reading.samples import FERRY, question, read_rows, save_jsonl

STORY = f"{FERRY} A large crowd waits on the quiet pier, and small children wave to the old captain."
HOSTILE = "[blink]x[/nothing] \x1b]0;title\x07 \x9b2J \u202e :smile:"


def rendered(result, **options):
    console = Console(file=io.StringIO(), width=5000, **options)
    console.print(result)
    return console.file.getvalue()


def run_validate(path, *options):
    result = CliRunner().invoke(qa_aug, ["validate", str(path), "--json", *options], catch_exceptions=False)
    return result.exit_code, json.loads(result.stdout)


def test_validate_gives_counts_repairs_problems_and_a_status(tmp_path):
    rows = [question("a"), question("b", start=18), question("c", answer=""), question("d", answer="noon")]
    path = save_jsonl(tmp_path / "a.jsonl", rows)
    status, result = run_validate(path)
    assert (status, result["ok"]) == (1, False)
    assert [result[name] for name in ("questions", "unanswerable", "repaired", "rejected")] == [3, 1, 1, 1]
    assert [repair["id"] for repair in result["repairs"]] == ["b"]
    assert [(problem["id"], problem["place"]) for problem in result["problems"]] == [("d", "line 4")]
    assert run_validate(path, "--skip-invalid")[0] == 0
    assert run_validate(save_jsonl(path, rows[:3]))[0] == 0


def test_validate_reports_an_unreadable_file_as_json_too(tmp_path):
    status, result = run_validate(tmp_path / "absent.json")
    assert status == 1
    assert "absent.json" in result["error"]


@pytest.mark.parametrize("command", [validate, preview])
def test_users_text_stays_text_in_the_terminal(tmp_path, command):
    rows = [question(HOSTILE, f"{STORY} {HOSTILE}", start=18, question=HOSTILE, title=HOSTILE)] * 2
    if command is validate:
        rows.append(question(answer=HOSTILE))
    output = rendered(command(save_jsonl(tmp_path / "[red]\x1b.jsonl", rows)))
    assert r"[blink]x[/nothing] \x1b]0;title\x07 \x9b2J \u202e :smile:" in output
    assert not set("\x1b\x07\x9b\u202e") & set(output)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_preview_shows_what_generate_writes_and_writes_nothing(tmp_path, preset):
    path = save_jsonl(tmp_path / "a.jsonl", [question(context=STORY), question("q2", f"{FERRY} Not shown.")])
    output = rendered(preview(path, options=AugmentOptions(preset=preset), passages=1))
    assert list(tmp_path.iterdir()) == [path]
    assert "Not shown" not in output

    generate(path, tmp_path / "corpus", preset=preset)
    copies = {row["context"] for row in read_rows(tmp_path / "corpus") if row["source_id"] == "q1"} - {STORY}
    edited = [line.strip() for line in output.splitlines()[1:] if "[-" in line or "{+" in line]
    assert {re.sub(r"\[-.*?-\]|\{\+|\+\}", "", line).strip() for line in edited} == {
        copy.strip() for copy in copies
    }


def test_preview_colours_the_answer_in_a_long_passage(tmp_path):
    padding = "Calm water lies all around. " * 400
    path = save_jsonl(
        tmp_path / "a.jsonl", [question(context=padding + STORY + padding, start=len(padding) + 17)]
    )
    output = rendered(
        preview(path, options=AugmentOptions(n_aug=1)),
        force_terminal=True,
        no_color=False,
        color_system="standard",
    )
    assert output.count("\x1b[1;4;33mat dawn\x1b[0m") == 2
    assert output.count("Calm") < 200
