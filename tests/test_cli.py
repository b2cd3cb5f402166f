import json
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import cli
import trainer
from augment import AugmentOptions
from trainer.options import AdversarialOptions

SAMPLE = Path(__file__).parents[1] / "datasets" / "sample"
GROUPS = {"qa-aug": cli.qa_aug, "qa-train": cli.qa_train}


@pytest.fixture
def sh(tiny_model, tmp_path, monkeypatch):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    (tmp_path / "tiny").symlink_to(tiny_model)
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        program, *arguments = shlex.split(line)
        result = CliRunner().invoke(GROUPS[program], arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.mark.parametrize(
    ("program", "name"), [(p, name) for p, group in GROUPS.items() for name in group.commands]
)
def test_every_commands_help_has_an_example_that_parses(program, name):
    text = CliRunner().invoke(GROUPS[program], [name, "--help"]).stdout
    words = shlex.split(text.partition("Example:")[2].replace("\\\n", ""))
    assert words[:2] == [program, name]
    GROUPS[program].commands[name].make_context(name, words[2:])


def test_the_whole_path(sh):
    sh("qa-aug generate train --out corpus --n-aug 1")
    sh("qa-train finetune --train corpus --val val --model tiny --out model --epochs 1 --no-answer never")
    scores = json.loads(sh("qa-train evaluate test --model model --json").stdout)
    assert (scores["count"], list(scores["by_domain"])) == (
        72,
        ["hire_terms", "lift_repairs", "seed_catalogue"],
    )
    for suffix in ("json", "csv", "parquet"):
        sh(f"qa-train predict test --model model --out answers.{suffix}")
        assert (
            json.loads(sh(f"qa-train evaluate test --predictions answers.{suffix} --json").stdout) == scores
        )
    assert (
        "cannot tell"
        in sh("qa-train compare test --predictions answers.csv --predictions answers.json").stdout
    )


def test_adversarial_takes_corpora_and_named_files_together(sh):
    sh("qa-aug convert train/hire_terms.json --out hire --to parquet")
    sh(
        "qa-train adversarial --source hire --source lifts=train/lift_repairs.json --mode multi --mmd "
        "--epochs 1 --target train/seed_catalogue.json --val val --model tiny --out model"
    )
    classes = json.loads(Path("model/training.json").read_text())["classes"]
    assert classes == ["source:hire_terms", "source:lifts", "target:seed_catalogue"]


def test_alpha_is_set_for_all_operations_or_for_one(sh):
    sh("qa-aug generate val --out corpus --ops sr,rd --alpha sr=0.3 --alpha 0.2")
    assert json.loads(Path("corpus/manifest.json").read_text())["options"]["alpha"] == {"sr": 0.3, "rd": 0.2}
    assert "with a point" in sh("qa-aug generate val --out other --alpha 0,1", status=2).stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("qa-aug generate nowhere --out corpus", "nowhere"),
        ("qa-train evaluate test", "--model or --predictions"),
        ("qa-train evaluate test --model tiny --no-answer maybe", "maybe"),
        ("qa-train evaluate test --model tiny/config.json", "model's folder"),
        ("qa-train predict test --model tiny --out answers.txt", ".csv"),
        ("qa-train predict test --model tiny --out test/hire_terms.json --overwrite", "never replaced"),
        ("qa-train baseline --train train --val train --model tiny --out model", "qa-aug split"),
    ],
)
def test_a_mistake_gets_a_message_on_stderr(line, message, sh):
    result = sh(line, status=1)
    assert message in result.stderr
    assert not result.stdout


def test_users_text_is_neither_markup_nor_escapes(sh):
    Path("answers.json").write_text('{"hire_terms-9-1": "x"}')
    shown = sh("qa-train evaluate '[red]x\x1b[2J=test/hire_terms.json' --predictions answers.json").stdout
    assert "[red]x" in shown
    assert "\x1b" not in shown


def test_ctrl_c_says_how_to_go_on(sh, monkeypatch):
    def interrupt(**_):
        raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "baseline", interrupt, raising=False)
    assert "repeat the command" in sh("qa-train baseline --train train --val val --out m", status=130).stderr


def test_adapt_reads_a_spreadsheet_and_bare_text_with_their_own_columns(sh, tiny_generator, monkeypatch):
    monkeypatch.setattr("trainer.adaptation.distillation._MOST_ASKED", 16)
    monkeypatch.setattr("trainer.adaptation.budget._MOST_PASSES", 2)
    rows = (f"the lamp {n} is in the attic,where is lamp {n}?,attic\n" for n in range(10))
    Path("labelled.csv").write_text("blurb,question,answer\n" + "".join(rows))
    Path("more.csv").write_text("blurb,stars\nthe kettle is in the tower,5\n")
    line = f"qa-train adapt --train labelled.csv --unlabelled more.csv --generator {tiny_generator} --json"
    result = json.loads(sh(f"{line} --column context=blurb --model tiny --teacher tiny --out reader").stdout)
    assert (result["scored_on"], list(result["models"])) == ("validation", ["start", "plain", "adapt"])
    assert any("model-labelled" in step for step in result["recipe"])
    assert "mean of 2" in sh("qa-train average reader tiny --out mean").stdout


def test_unlabelled_text_comes_from_the_named_column_where_a_file_has_it(sh, tiny_generator, monkeypatch):
    given = []
    monkeypatch.setattr("trainer.synthesis.ask.pieces_to_ask_about", lambda _, text, *__: given.append(text))
    Path("labelled.csv").write_text("blurb,text,answer\nthe lamp is in the attic,where is it?,attic\n")
    Path("both.csv").write_text("text,blurb\nwrong,named\n")
    Path("usual.csv").write_text("text,stars\nusual,5\n")
    inputs = "--train labelled.csv --unlabelled both.csv --unlabelled usual.csv"
    columns = "--column passage=blurb --column question=text"
    sh(f"qa-train ask {inputs} {columns} --model tiny --generator {tiny_generator} --out asked", 1)
    assert given[0]["context"].to_pylist() == ["named", "usual"]


@pytest.mark.parametrize(
    "command",
    [
        "filter corpus/data",
        "label x=corpus",
        "ask --train train --held-out corpus",
        "ask --train train --unlabelled corpus",
    ],
)
def test_a_corpus_that_is_an_input_is_never_overwritten(sh, command):
    sh("qa-aug convert val --out corpus --to parquet")
    assert "never replaced" in sh(f"qa-train {command} --model tiny --out corpus --overwrite", 1).stderr


def test_help_shows_the_packages_own_defaults(sh):
    assert f"passage. [default: {AugmentOptions().n_aug}]" in " ".join(
        sh("qa-aug generate --help").stdout.split()
    )
    shown = " ".join(sh("qa-train adversarial --help").stdout.split())
    assert f"in all. [default: {AdversarialOptions().batch_size}]" in shown
    assert "[default: wasserstein]" in shown
