"""No command loses an earlier output, replaces an input, or shares its output with another run."""

import errno
import os
import shutil
import stat
from itertools import count
from pathlib import Path

import pytest

import augment
import trainer
from tests.tiny import toy
from trainer.errors import TrainerError
from trainer.files import move_together
from trainer.model.reader import Reader
from trainer.training import checkpoints


def visible(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path: (folder / path).read_bytes() for path in paths if not any(p[0] == "." for p in path.parts)}


COMMANDS = {
    "predict": lambda model, out, n, **more: trainer.predict(toy(n), model=model, out=out / "p.csv", **more),
    "finetune": lambda model, out, n, **more: trainer.finetune(
        toy(n), toy(2, 1), model=model, out=out, epochs=1, **more
    ),
    "average": lambda model, out, n, **more: trainer.average([model] * n, out=out, **more),
    "label": lambda model, out, n, **more: trainer.label(toy(n), model=model, out=out, **more),
    "filter": lambda model, out, n, **more: trainer.filter_copies(toy(n), model=model, out=out, **more),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_failure_at_any_write_leaves_the_old_output_or_the_new(name, trained_model, tmp_path, monkeypatch):
    command = COMMANDS[name]
    for folder, size in (("old", 2), ("new", 3)):
        command(trained_model, tmp_path / folder, size)
    old, new = visible(tmp_path / "old"), visible(tmp_path / "new")
    assert old != new

    def failing(function):
        def call(*arguments, **keywords):
            if next(writes) == number:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return function(*arguments, **keywords)

        return call

    for number in count():
        out, writes = shutil.copytree(tmp_path / "old", tmp_path / str(number)), count()
        with monkeypatch.context() as patch:
            for function in ("fsync", "replace", "rename"):
                patch.setattr(os, function, failing(getattr(os, function)))
            try:
                command(trained_model, out, 3, overwrite=True)
                break
            except TrainerError as error:
                assert "full" in str(error)
        assert visible(out) in (old, new)
        command(trained_model, out, 3, overwrite=True)
        assert visible(out) == new
        assert not list(out.rglob(".*"))
    assert number >= 2


def test_a_second_predict_to_one_file_is_refused_at_once(trained_model, tmp_path, monkeypatch):
    answer_all, refusals = Reader.answer_all, []

    def start_another(reader, pairs):
        monkeypatch.undo()
        with pytest.raises(TrainerError, match="Another run") as refusal:
            COMMANDS["predict"](trained_model, tmp_path, 3, overwrite=True)
        refusals.append(refusal)
        return answer_all(reader, pairs)

    monkeypatch.setattr(Reader, "answer_all", start_another)
    COMMANDS["predict"](trained_model, tmp_path, 2)
    assert refusals
    assert [path.name for path in tmp_path.iterdir()] == ["p.csv"]


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "reader.json", "training.json"])
def test_predictions_never_replace_a_part_of_the_model(name, trained_model, tmp_path):
    model = shutil.copytree(trained_model, tmp_path / "model")
    before = visible(model)
    with pytest.raises(TrainerError, match="never replaced"):
        trainer.predict(toy(2), model=model, out=model / name, overwrite=True)
    assert visible(model) == before
    assert trainer.predict(toy(2), model=model, out=model / "answers.json")


@pytest.mark.parametrize("out", ["lang=de/corpus", "file://{}/lang=de/corpus", "lang=de"])
def test_unlabelled_text_is_an_input_however_it_is_named(out, trained_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    augment.convert(toy(3), "lang=de/corpus")
    with pytest.raises(TrainerError, match="never replaced"):
        trainer.ask(
            toy(3, 1),
            unlabelled="lang=de/corpus",
            model=trained_model,
            out=out.format(tmp_path),
            overwrite=True,
        )


def test_predictions_never_replace_a_corpus_manifest(trained_model, tmp_path):
    augment.convert(toy(3), tmp_path)
    with pytest.raises(TrainerError, match="belongs to a corpus"):
        trainer.predict(toy(2), model=trained_model, out=tmp_path / "manifest.json", overwrite=True)


@pytest.mark.parametrize("name", ["finetune", "average"])
def test_a_model_goes_to_no_folder_named_after_a_url_or_a_tilde(name, trained_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    with pytest.raises(TrainerError, match="is a URL"):
        COMMANDS[name](trained_model, "memory://bucket/model", 2)
    COMMANDS[name](trained_model, "~/model", 2)
    assert (tmp_path / "model/training.json").exists()
    with pytest.raises(TrainerError, match="starting model"):
        COMMANDS[name](tmp_path / "model", "~/model", 3, overwrite=True)


def test_a_kill_during_the_swap_leaves_nothing_of_the_earlier_model(trained_model, tmp_path, monkeypatch):
    COMMANDS["finetune"](trained_model, tmp_path, 2)

    def move_one_and_die(moves):
        move_together(moves[:1])
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(checkpoints, "move_together", move_one_and_die)
        COMMANDS["average"](trained_model, tmp_path, 2, overwrite=True)
    result = COMMANDS["average"](trained_model, tmp_path, 2, overwrite=True)
    assert {path.name for path in tmp_path.iterdir()} == {"training.json", *result.record["files"]}


def test_weights_are_as_readable_as_their_neighbours(trained_model):
    modes = {stat.S_IMODE(path.stat().st_mode) for path in Path(trained_model).iterdir()}
    assert len(modes) == 1
