"""A training run's output folder: one run at a time, checkpoints, and publishing the finished model."""

import pickle
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError

from trainer.data.corpus import MANIFEST, is_corpus
from trainer.errors import TrainerError
from trainer.model.folder import (
    CARD_FILE,
    METRICS_FILE,
    READER_FILE,
    TRAINING_FILE,
    UNFINISHED_DIR,
    is_whole,
    read_record,
    write_record,
)
from trainer.model.pretrained import Pretrained, quiet_transformers

_USUAL_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
# qa-aug keeps its work in progress in a folder of the same name.
_CORPUS_PLAN = "plan.json"


class RunFolder:
    def __init__(self, path: Path, fingerprint: str) -> None:
        """`fingerprint` names the run's inputs and options: only an equal one resumes or reuses a run."""
        self.path, self.fingerprint = path, fingerprint
        self._work = path / UNFINISHED_DIR
        # Where a run that is a chain of others keeps them.
        self.parts = self._work / "parts"
        self._claim = self._work / "run.json"
        self._checkpoint = self._work / "checkpoint.pt"
        self._staging = self._work / "model"
        self._checkpoints_best: int | None = None

    @property
    def is_finished(self) -> bool:
        return (
            is_whole(self.path) and read_record(self.path / TRAINING_FILE)["fingerprint"] == self.fingerprint
        )

    @property
    def metrics_path(self) -> Path:
        """While a finished model waits to be replaced, its log stays beside it."""
        return (self._work if (self.path / TRAINING_FILE).exists() else self.path) / METRICS_FILE

    @contextmanager
    def claimed(self, overwrite: bool) -> Iterator[None]:
        self._refuse_others_files(overwrite)
        self._work.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._work / "lock").acquire(blocking=False)
        except Timeout:
            raise TrainerError(
                f"Another run is writing {self.path}. Wait, or choose another --out."
            ) from None
        with lock:
            if read_record(self._claim).get("fingerprint") != self.fingerprint:
                if (self._checkpoint.exists() or self.parts.exists()) and not overwrite:
                    raise TrainerError(
                        f"{self.path} holds an unfinished run with other data or options. Repeat that run's "
                        "command to finish it, or pass --overwrite."
                    )
                self._checkpoint.unlink(missing_ok=True)
                shutil.rmtree(self.parts, ignore_errors=True)
                write_record(self._claim, {"fingerprint": self.fingerprint})
            yield
        shutil.rmtree(self._work)

    def load_checkpoint(self) -> dict[str, Any] | None:
        if not self._checkpoint.exists():
            return None
        checkpoint = self._load(self._checkpoint)
        self._checkpoints_best = checkpoint["history"]["best"].get("step")
        return checkpoint

    def save_checkpoint(self, state: dict[str, Any]) -> None:
        self._save(state, self._checkpoint)
        self._checkpoints_best = state["history"]["best"].get("step")

    def load_best(self, step: int) -> dict[str, torch.Tensor]:
        return self._load(self._best(step))

    def save_best(self, step: int, weights: dict[str, torch.Tensor]) -> None:
        """On disk, where they cost no memory. Those that the last checkpoint counts on stay beside them."""
        self._save(weights, self._best(step))
        for path in set(self._work.glob(self._best("*").name)) - {
            self._best(step),
            self._best(self._checkpoints_best),
        }:
            path.unlink()

    def _best(self, step: object) -> Path:
        return self._work / f"best-{step}.pt"

    def _load(self, path: Path) -> Any:
        try:
            return torch.load(path, map_location="cpu")
        except (RuntimeError, EOFError, OSError, pickle.UnpicklingError):
            raise TrainerError(
                f"{path} is damaged. Delete {self._checkpoint} to start the run again."
            ) from None

    def _save(self, state: dict[str, Any], path: Path) -> None:
        draft = path.with_suffix(".draft")
        with self.writing():
            try:
                torch.save(state, draft)
                draft.replace(path)
            finally:
                draft.unlink(missing_ok=True)

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        # torch and safetensors each report a full disk with an error of their own.
        except (OSError, RuntimeError, SafetensorError) as error:
            raise TrainerError(
                f"Cannot write to {self.path}: {error}. If the disk is full, make room. The command then "
                "goes on from the last checkpoint."
            ) from error

    def publish(
        self,
        pretrained: Pretrained,
        reader: dict[str, Any],
        record: dict[str, Any],
        card: Callable[[dict[str, Any]], str],
        write_others: Callable[[Path], None] = lambda staging: None,
    ) -> None:
        """Write the model's files to an empty folder, then move them into place, `record` last."""
        record = record | {"version": version("qa-aug")}
        shutil.rmtree(self._staging, ignore_errors=True)
        with self.writing():
            self._staging.mkdir()
            with quiet_transformers():
                pretrained.model.save_pretrained(self._staging)
                pretrained.tokenizer.save_pretrained(self._staging)
            write_record(self._staging / READER_FILE, reader)
            (self._staging / CARD_FILE).write_text(card(record), encoding="utf-8")
            write_others(self._staging)
            staged = (path for path in self._staging.rglob("*") if path.is_file())
            files = sorted(path.relative_to(self._staging).as_posix() for path in staged)
            write_record(
                self._staging / TRAINING_FILE, record | {"fingerprint": self.fingerprint, "files": files}
            )
            self._remove_earlier_model()
            for name in (*files, TRAINING_FILE):
                (self.path / name).parent.mkdir(exist_ok=True)
                (self._staging / name).replace(self.path / name)

    def _remove_earlier_model(self) -> None:
        names = read_record(self.path / TRAINING_FILE).get("files", [])
        for path in (self.path / name for name in (TRAINING_FILE, *names)):
            if path.resolve().is_relative_to(self.path.resolve()):
                path.unlink(missing_ok=True)
                with suppress(OSError):
                    path.parent.rmdir()

    def _refuse_others_files(self, overwrite: bool) -> None:
        if self.path.is_file():
            raise TrainerError(f"{self.path} is a file. Choose a folder for --out.")
        among_shards = any(p.name == "data" and is_corpus(p.parent) for p in (self._work.resolve().parents))
        if among_shards or (self._work / _CORPUS_PLAN).exists():
            raise TrainerError(f"{self.path} belongs to a corpus. Choose another --out.")
        if (self.path / TRAINING_FILE).exists():
            what = "from other data or options" if is_whole(self.path) else "that has lost some of its files"
            if not overwrite:
                raise TrainerError(
                    f"{self.path} holds a model {what}. Choose another --out, or pass --overwrite."
                )
        elif not self._claim.exists():
            for name in (*_USUAL_FILES, CARD_FILE, METRICS_FILE, READER_FILE, MANIFEST):
                if (self.path / name).exists():
                    raise TrainerError(
                        f"{self.path / name} was not written by qa-train, so it is never replaced. "
                        "Choose another --out."
                    )
