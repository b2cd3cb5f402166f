import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from rich.console import Console
from torch import nn

import trainer
from tests import tiny
from tests.tiny import toy
from trainer.errors import TrainerError
from trainer.exporting import export as exporting
from trainer.exporting import int8
from trainer.exporting.graph import WindowModel
from trainer.model.folder import READER_FILE, read_record, write_record

ROOT = Path(__file__).parents[3]
QUESTION = "where is the lamp?"
PASSAGES = ["sheep graze green fields", "sheep graze the lamp is in the attic today", "graze slowly today"]
VAL = toy(40, 2, unanswerable=0.4)


@pytest.fixture(scope="module")
def source(abstaining_model, tmp_path_factory):
    folder = shutil.copytree(abstaining_model, tmp_path_factory.mktemp("source") / "reader")
    tuned = {"no_answer": 0.5, "calibration": [0.7, -1.0], "precisions": [[0.8, 2.0], [0.95, -1.0]]}
    write_record(folder / READER_FILE, read_record(folder / READER_FILE) | tuned | {"max_length": 64})
    return folder


@pytest.fixture(scope="module")
def exported(source, tmp_path_factory):
    return trainer.export(source, out=tmp_path_factory.mktemp("exported") / "shipped", val=VAL)


def logits(model, pairs):
    read = trainer.Reader(model).logits(pairs)
    return np.concatenate([each for _, windows in read for _, each in windows], axis=1)


@pytest.mark.parametrize("family", tiny.FAMILIES)
def test_each_family_gives_the_logits_of_torch_at_any_length(family, tmp_path):
    # ModernBERT's second layer is its first with local attention.
    model = tiny.save_model(tmp_path / "model", family, layers=2 if family == "modernbert" else 1)
    result = trainer.export(model, out=tmp_path / "out")
    assert result.record["fp32_layers"] == []
    pairs = [(QUESTION, "the lamp is in the attic " * repeats) for repeats in (0, 1, 7, 40)]
    expected, found = logits(model, pairs), logits(result.path, pairs)
    assert np.abs(found - expected).mean() < 0.05 * expected.std()


def test_the_reader_keeps_its_answers_and_settings(source, exported):
    before, after = (trainer.Reader(path, precision_target=0.9) for path in (source, exported.path))
    assert (after.no_answer, after.calibration, after.windower.max_length) == (-1.0, (0.7, -1.0), 64)
    answer, expected = (reader.answer(QUESTION, PASSAGES) for reader in (after, before))
    assert (answer.text, answer.start, answer.passage) == ("attic", expected.start, 1)
    assert answer.score == pytest.approx(expected.score, abs=0.02)
    assert after.answer(QUESTION, PASSAGES[::2]).text == ""
    assert list(after.answer_all([("where?", PASSAGES[0] * 30), (QUESTION, PASSAGES)]))[1] == answer


def test_it_reports_f1_before_and_after(source, exported):
    assert exported.record["start"]["f1"] == trainer.evaluate(VAL, model=source, precision="fp32").f1
    assert exported.f1 == trainer.evaluate(VAL, model=exported.path).f1 > 80
    console = Console(width=200, record=True)
    console.print(exported)
    assert all(words in console.export_text(clear=False) for words in ("F1 before", "F1 changed by +0.0 ["))


def test_it_remembers_the_questions_that_its_source_met(exported):
    assert trainer.evaluate(toy(40, 1, unanswerable=0.4), model=exported.path).chose_checkpoint == 40


def test_the_folder_holds_no_path_of_this_machine(source, exported):
    for path in exported.path.iterdir():
        assert not any(str(private).encode() in path.read_bytes() for private in (source, ROOT, sys.prefix))


@pytest.mark.parametrize("val", [None, VAL], ids=["by the built-in questions", "by validation"])
def test_a_layer_that_int8_ruins_stays_in_fp32(val, source, tmp_path, monkeypatch):
    rounded = int8.Int8Linear.__init__

    def ruin_the_widening_layers(self, linear, *others):
        rounded(self, linear, *others)
        if linear.out_features > linear.in_features:
            # Every token then comes out the same.
            self.bias = nn.Parameter(self.bias + 1e6, requires_grad=False)

    monkeypatch.setattr(int8.Int8Linear, "__init__", ruin_the_widening_layers)
    if val:
        monkeypatch.setattr(exporting, "MOST_DRIFT", 1)
    result = trainer.export(source, out=tmp_path, val=val)
    assert sorted(result.record["fp32_layers"]) == [f"encoder.layer.{n}.intermediate.dense" for n in (0, 1)]
    scores = trainer.evaluate(VAL, model=tmp_path)
    assert scores.f1 >= trainer.evaluate(VAL, model=source).f1 - 1
    assert (scores.chose_checkpoint == len(VAL)) == bool(val)


def test_a_model_too_large_for_one_file_keeps_its_weights_beside_it(source, tmp_path, monkeypatch):
    monkeypatch.setattr("trainer.exporting.graph._MOST_BYTES_INSIDE", 0)
    assert "weights.bin" in trainer.export(source, out=tmp_path).record["files"]
    assert trainer.Reader(tmp_path).answer(QUESTION, PASSAGES).text == "attic"


def test_a_failed_export_leaves_the_earlier_one(exported, trained_model, tmp_path, monkeypatch):
    out = shutil.copytree(exported.path, tmp_path / "out")
    with pytest.raises(TrainerError, match="--overwrite"):
        trainer.export(trained_model, out=out)
    monkeypatch.setattr(WindowModel, "write", lambda self, folder, in_fp32: None)
    with pytest.raises(TrainerError, match=r"Cannot export .* a model of type bert"):
        trainer.export(trained_model, out=out, overwrite=True)
    assert trainer.Reader(out).answer(QUESTION, PASSAGES).text == "attic"


def test_an_input_is_never_replaced(source, exported, tmp_path):
    pq.write_table(VAL, tmp_path / "val.parquet")
    for out in (source, tmp_path):
        with pytest.raises(TrainerError, match="never replaced"):
            trainer.export(source, out=out, val=tmp_path / "val.parquet", overwrite=True)
    with pytest.raises(TrainerError, match="never replaced"):
        trainer.predict(VAL, model=exported.path, out=exported.path / "tokenizer.json", overwrite=True)


NEEDING_THE_ORIGINAL = {
    "export": lambda model, out: trainer.export(model, out=out),
    "finetune": lambda model, out: trainer.finetune(toy(4), toy(4, 1), model=model, out=out),
    "average": lambda model, out: trainer.average([model, model], out=out),
    "adapt": lambda model, out: trainer.adapt(toy(60), out=out, model=model, teacher="none"),
}


@pytest.mark.parametrize("command", NEEDING_THE_ORIGINAL)
def test_what_needs_the_original_names_it(command, exported, tmp_path):
    with pytest.raises(TrainerError, match="the model that it was exported from, reader"):
        NEEDING_THE_ORIGINAL[command](exported.path, tmp_path / "out")


def test_ask_names_the_original_too(exported, tiny_generator, tmp_path):
    with pytest.raises(TrainerError, match="the model that it was exported from, reader"):
        trainer.ask(toy(8), model=exported.path, generator=tiny_generator, out=tmp_path / "out")


@pytest.mark.parametrize("options", [{"device": "cuda"}, {"precision": "bf16"}, {"max_length": 500}])
def test_options_that_cannot_hold_are_refused(options, exported):
    with pytest.raises(TrainerError, match=f"--{next(iter(options)).replace('_', '-')}"):
        trainer.Reader(exported.path, **options)


@pytest.mark.parametrize("name", ["model.onnx", "tokenizer.json", "reader.json"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:50])])
def test_a_damaged_folder_is_refused(name, damage, exported, tmp_path):
    damage(shutil.copytree(exported.path, tmp_path / "copy") / name)
    with pytest.raises(TrainerError, match=r"Copy the whole folder again|reader\.json is damaged"):
        trainer.Reader(tmp_path / "copy")


def test_the_answering_commands_need_no_torch(source, exported, tmp_path):
    data, answers, shipped = str(tmp_path / "val.parquet"), str(tmp_path / "a.json"), str(exported.path)
    pq.write_table(VAL, data)
    commands = [
        ["predict", data, "--model", shipped, "--out", answers],
        ["compare", data, "--predictions", answers, "--predictions", answers],
        ["evaluate", data, "--model", shipped, "--json", "--report", str(tmp_path / "a.html")],
    ]
    absent = ["torch", "transformers", "accelerate", "matplotlib", "safetensors", "onnx", "onnxscript"]
    code = (
        f"import sys, cli; sys.modules.update(dict.fromkeys({absent}))\n"
        f"for command in {commands}: cli.qa_train(command, standalone_mode=False)\n"
        f"cli.qa_train({['evaluate', data, '--model', str(source)]})"
    )
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.stderr.endswith('needs the train extra: pip install "qa-aug[train]"\n'), result.stderr
    assert json.loads(result.stdout.splitlines()[-1])["f1"] == exported.f1
