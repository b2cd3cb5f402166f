"""A program that follows a release's user docs keeps working. Tiny models lie under the Hub's names."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import cli
import trainer
from tests.tiny import toy_rows
from trainer.adaptation import budget, speed

ROOT = Path(__file__).parents[2]
GROUPS = {"qa-aug": cli.qa_aug, "qa-train": cli.qa_train}


def run(line):
    program, *arguments = shlex.split(line)
    result = CliRunner().invoke(GROUPS[program], arguments, catch_exceptions=False)
    # The page has a wrong row in its sheet on purpose.
    assert result.exit_code == (arguments[0] == "validate"), f"{line}\n{result.output}"


@pytest.fixture
def project(trained_model, tiny_generator, tmp_path, monkeypatch):
    """A working folder with the files and models that the examples take for granted."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "datasets" / "sample", "datasets/sample")
    for seed, name in enumerate(("train", "val", "test")):
        Path(f"{name}.json").write_text("\n".join(map(json.dumps, toy_rows(12, seed + 5))))
    Path("manuals").mkdir()
    Path("manuals/one.txt").write_text("trams cross busy bridges the kettle is in the tower")
    for name in ("base", "tuned", "run1", "run2", "run3", "google/flan-t5-base"):
        shutil.copytree(tiny_generator if "t5" in name else trained_model, name)
    for name in ("deepset/roberta-base-squad2", "distilbert/distilbert-base-uncased-distilled-squad"):
        shutil.copytree(trained_model, name)
    monkeypatch.setattr(speed, "_TIMED_SECONDS", 0.05)
    monkeypatch.setattr(budget, "_MOST_PASSES", 2)
    monkeypatch.setattr("trainer.data.holdout.FOLDS", 2)


@pytest.mark.parametrize("release", ["04bda1f"])
def test_the_examples_still_run(release, project):
    page = (Path(__file__).with_name(release) / "examples.md").read_text(encoding="utf-8")
    blocks = re.findall(r"(?s)```(\w+)\n(.*?)```", page)
    # The paper's recipe needs the paper's data, so the page's own small recipe stands in for it.
    Path("recipes").mkdir()
    recipe = dict(blocks)["toml"].replace('"datasets/', '"../datasets/').replace("[0, 1, 2]", "[0]")
    Path("recipes/table2.toml").write_text(recipe.replace("epochs = 2", "epochs = 1"))
    Path("stall.csv").write_text(dict(blocks)["csv"])
    names = {}
    for kind, text in blocks:
        if kind == "python":
            exec(text, names)
        elif kind == "sh":
            for line in text.replace("\\\n", "").splitlines():
                if line.startswith("qa-aug generate"):
                    shutil.rmtree("corpus")
                run(line + " --count 16 --min-f1 0" * line.startswith("qa-train ask"))
    assert isinstance(names["answer"], trainer.Answer)
    assert Path("out/table2/results.md").exists()
