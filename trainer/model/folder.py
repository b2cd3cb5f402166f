"""What a trained model's folder holds beside the Hugging Face files."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from trainer.errors import TrainerError
from trainer.files import AnyPath, write_text

# Format 2 only added keys to reader.json, and so reads format 1 as it is.
FORMAT_VERSION = 2

READER_FILE = "reader.json"
# This file is written last, so a run is finished once it is there.
TRAINING_FILE = "training.json"
METRICS_FILE = "metrics.jsonl"
CARD_FILE = "README.md"
REPORT_FILE = "report.html"
DISCRIMINATOR_FILE = "alignment/discriminator.safetensors"
UNFINISHED_DIR = ".unfinished"
LOCK_FILE = ".qa-train.lock"
# The files that decide a model's answers. Anything else in its folder is the user's.
_MODEL_FILES = re.compile(
    r"(\w*config|reader|tokenizer|vocab|\w*tokens\w*|.*\.index)\.json|(vocab|merges)\.txt|.*\.(safetensors|bin|model|onnx)"
)


def write_record(path: Path, record: dict[str, Any]) -> None:
    text = json.dumps({"format_version": FORMAT_VERSION, **record}, indent=1, ensure_ascii=False)
    write_text(path, text + "\n")


def read_record(path: Path) -> dict[str, Any]:
    """The file's settings, or none where the model was not trained here."""
    if not path.is_file():
        return {}
    try:
        record = json.loads(path.read_bytes())
        newer = record.pop("format_version") > FORMAT_VERSION
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise TrainerError(f"{path} is damaged. Restore it, or train again into a new folder.") from None
    if newer:
        raise TrainerError(f"{path} was written by a later release. Upgrade qa-aug.")
    return record


def is_whole(folder: Path) -> bool:
    """Whether a run finished here, and its files are all still there."""
    record = read_record(folder / TRAINING_FILE)
    return bool(record) and all((folder / name).is_file() for name in record["files"])


def question_keys(folder: Path, name: str) -> set[int]:
    """The hashes of the questions that trained the model, or of those that chose its checkpoint."""
    return {int(key, 16) for key in read_record(folder / TRAINING_FILE).get(name, "").split()}


def inherited_keys(models: Sequence[str], own: Mapping[str, Iterable[int]] | None = None) -> dict[str, str]:
    """Hashes by which `evaluate` knows the questions that a model, or those that it came from, has met."""
    keys = {}
    for name in ("selection_keys", "training_keys"):
        met = set((own or {}).get(name, ())).union(*(question_keys(Path(model), name) for model in models))
        keys[name] = " ".join(f"{key:x}" for key in sorted(met))
    return keys


def fingerprint(*description: object) -> str:
    """Names a run by its inputs and options: only an equal one resumes or reuses it."""
    return hashlib.sha256(json.dumps([version("qa-aug"), *description]).encode()).hexdigest()


def refuse_as_output(model: AnyPath, out: AnyPath) -> None:
    """A model is an input too, so neither its folder nor one of its files may be written."""
    folder, target = Path(model).resolve(), Path(out).expanduser().absolute()
    is_its_file = target.name == TRAINING_FILE or _MODEL_FILES.fullmatch(target.name)
    if target.resolve() == folder or (target.parent.resolve() == folder and is_its_file):
        raise TrainerError(
            f"{out} is the starting model or a part of it, which is never replaced. Choose another name."
        )


def refuse_unfinished(folder: Path) -> None:
    if (folder / UNFINISHED_DIR).exists() and not (folder / TRAINING_FILE).exists():
        raise TrainerError(f"{folder} is an unfinished run. Repeat its training command to finish it.")


def public_name(model: AnyPath) -> str:
    """A folder's own name says enough, and its path may be private."""
    return Path(model).resolve().name if Path(model).is_dir() else os.fspath(model)


def identity(model: str) -> str:
    """A hash of a local model's files, wherever they lie; for a model on the Hub, its name."""
    if not Path(model).is_dir():
        return model
    digest = hashlib.sha256()
    for path in sorted(Path(model).iterdir()):
        if path.is_file() and _MODEL_FILES.fullmatch(path.name):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
