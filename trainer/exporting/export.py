"""`qa-train export`: the most int8 that a model bears, with everything that it needs to answer."""

import os
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Unpack

from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.questions import Questions
from trainer.display import say
from trainer.exporting.graph import WindowModel
from trainer.exporting.probes import PROBES
from trainer.files import AnyPath, explaining_failure, write_text
from trainer.keywords import ScoringKeywords
from trainer.model import folder as files
from trainer.model.onnx import TOKENIZER_FILE, is_exported, only_answers
from trainer.model.pretrained import Pretrained
from trainer.model.reader import Reader, load_trained
from trainer.options import ScoringOptions, checked
from trainer.scoring.compare import compare_scores
from trainer.scoring.evaluate import evaluate
from trainer.training.checkpoints import RunFolder
from trainer.training.result import TrainResult

MOST_F1_LOST = 1.0
# The share of the probability of an answer's start or end that may move to other tokens, on the probes.
MOST_DRIFT = 0.05


def export(
    model: AnyPath,
    *,
    out: AnyPath,
    val: Data | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[ScoringKeywords],
) -> TrainResult:
    """Write `model` as an int8 ONNX model, which `Reader` runs on a CPU without torch.

    >>> Reader(export("reader", out="shipped", val="val.json").path).answer(question, passages)

    The layers that suffer most stay in fp32 where the answers to built-in questions would change much, or
    where more than 1 F1 would be lost on `val`.
    """
    lang, name = checked(ScoringOptions, options).lang, os.fspath(model)
    if is_exported(name):
        raise only_answers(name)
    files.refuse_as_output(name, out)
    loader = Loader(read, progress)
    questions = None if val is None else loader.held_out(val, "validation")
    loader.refuse_to_replace(out)
    inputs = [files.identity(name), questions and questions.fingerprint]
    folder = RunFolder(out, files.fingerprint("export", lang, inputs))
    if not folder.is_finished:
        pretrained = load_trained(name)
        settings = files.read_record(Path(name) / files.READER_FILE)
        with folder.claimed(overwrite), TemporaryDirectory() as scratch:
            trial = Path(scratch)
            files.write_record(trial / files.READER_FILE, settings)
            write_text(trial / TOKENIZER_FILE, pretrained.tokenizer.backend_tokenizer.to_str())
            record = _quantise(pretrained, trial, questions, lang, progress)
            folder.publish(None, settings, record, lambda staging: _copy_files(trial, staging))
    return TrainResult.read(folder.path)


def _quantise(
    pretrained: Pretrained, trial: Path, questions: Questions | None, lang: str | None, progress: bool
) -> dict[str, Any]:
    """Leave in `trial` the first graph that passes the checks, and give its record."""
    tell = say if progress else lambda message: None
    name = pretrained.name
    score = partial(evaluate, questions, lang=lang, progress=progress)
    before = None if questions is None else score(model=name, precision="fp32")
    tell("Measuring how each layer bears int8.")
    windower = Reader(name, device="cpu", precision="fp32").windower
    model = WindowModel(pretrained, windower.passage_type, [windower.cut(*probe)[0] for probe in PROBES])
    record: dict[str, Any] = {"stage": "export", "model": files.public_name(name), "validation": None}
    chosen_on: Iterable[int] = ()
    for count in _doubling_to(len(model.layers)):
        tell(f"Exporting with {len(model.layers) - count} of {len(model.layers)} layers in int8.")
        with explaining_failure(trial):
            model.write(trial, in_fp32=model.layers[:count])
        drift = model.drift_of(trial)
        record |= {"layers": len(model.layers), "fp32_layers": model.layers[:count], "drift": drift}
        if not drift <= MOST_DRIFT:
            tell("That changes the answers to the built-in questions too much.")
            continue
        if before is None:
            break
        after = score(model=trial)
        change = compare_scores([before], [after]).overall.to_dict()
        record |= {"start": before.to_dict(), "validation": after.to_dict(), "change": change}
        record["passages"] = len(set(before.questions.index["passage"]))
        if before.f1 - after.f1 <= MOST_F1_LOST or count == len(model.layers):
            break
        tell(f"That loses {before.f1 - after.f1:.1f} F1.")
        chosen_on = before.questions.keys
    else:
        raise model.refusal("its graph gives other answers, even in fp32")
    record["bytes"] = sum(path.stat().st_size for path in trial.iterdir())
    record["fp32_bytes"] = model.fp32_bytes
    return record | files.inherited_keys([name], {"selection_keys": chosen_on})


def _doubling_to(most: int) -> list[int]:
    """0, 1, 2, 4 and so on. A layer in fp32 takes up to four times as long, so the first steps are small."""
    return [0, *(2**power for power in range((most - 1).bit_length())), most]


def _copy_files(source: Path, target: Path) -> None:
    for path in source.iterdir():
        shutil.copyfile(path, target / path.name)
