"""A training run's output folder: one run at a time, checkpoints, and publishing the finished model."""

import json
import pickle
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError

from trainer.data.plugin import plugin
from trainer.errors import TrainerError
from trainer.files import AnyPath, explaining_failure, local_output, locked, move_together, replacing
from trainer.model.folder import (
    CARD_FILE,
    LOCK_FILE,
    METRICS_FILE,
    READER_FILE,
    REPORT_FILE,
    TRAINING_FILE,
    UNFINISHED_DIR,
    is_whole,
    read_record,
    write_record,
)
from trainer.model.pretrained import Pretrained, save
from trainer.training.result import model_card

_USUAL_FILES = ("config.json", "model.onnx", "model.safetensors", "tokenizer.json", "tokenizer_config.json")


class RunFolder:
    def __init__(self, out: AnyPath, fingerprint: str) -> None:
        """`fingerprint` names the run's inputs and options: only an equal one resumes or reuses a run."""
        self.path, self.fingerprint = local_output(out), fingerprint
        self._work = self.path / UNFINISHED_DIR
        # A run that is a chain of smaller runs keeps them here.
        self.parts = self._work / "parts"
        self._claim = self._work / "run.json"
        self._checkpoint = self._work / "checkpoint.pt"
        self._staging = self._work / "model"
        # The best step that the saved checkpoint knows of, whose weights must stay on disk.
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
        self._refuse_wrong_place()
        self._refuse_others_files(overwrite)
        with locked(self.path, self.path / LOCK_FILE):
            # Another run may have finished here just before this one took the lock.
            self._refuse_others_files(overwrite)
            claim = json.dumps({"fingerprint": self.fingerprint}).encode()
            if not self._claim.exists() or self._claim.read_bytes() != claim:
                if (self._checkpoint.exists() or self.parts.exists()) and not overwrite:
                    raise TrainerError(
                        f"{self.path} holds an unfinished run with other data or options. Repeat that run's "
                        "command to finish it, or pass --overwrite."
                    )
                with self.writing():
                    self._checkpoint.unlink(missing_ok=True)
                    shutil.rmtree(self.parts, ignore_errors=True)
                    self._work.mkdir(exist_ok=True)
                    self._claim.write_bytes(claim)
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
        """Keep the best weights on disk, where they cost no memory."""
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
        with self.writing(), replacing(path) as draft:
            torch.save(state, draft)

    def writing(self) -> AbstractContextManager[None]:
        # torch and safetensors each report a full disk with an error of their own.
        return explaining_failure(self.path, RuntimeError, SafetensorError)

    def publish(
        self,
        pretrained: Pretrained | None,
        reader: dict[str, Any],
        record: dict[str, Any],
        write_others: Callable[[Path], None] = lambda staging: None,
    ) -> None:
        """Write the model's files beside the earlier model's, and swap the two once all are whole.

        An exported model is no `Pretrained`, and `write_others` writes all of it.
        """
        record = record | {"version": version("qa-aug")}
        shutil.rmtree(self._staging, ignore_errors=True)
        with self.writing():
            self._staging.mkdir()
            if pretrained:
                save(pretrained, self._staging)
            write_record(self._staging / READER_FILE, reader)
            (self._staging / CARD_FILE).write_text(model_card(record), encoding="utf-8")
            write_others(self._staging)
            staged = [path for path in self._staging.rglob("*") if path.is_file()]
            for path in staged:
                # safetensors makes its files private, whatever the umask says.
                shutil.copymode(self._staging / READER_FILE, path)
            files = sorted(path.relative_to(self._staging).as_posix() for path in staged)
            write_record(
                self._staging / TRAINING_FILE, record | {"fingerprint": self.fingerprint, "files": files}
            )
            self._swap_in(files)

    def _swap_in(self, files: list[str]) -> None:
        """The record leaves first and comes last, so that a mix of two models is never taken for one."""
        replaced = self._work / "replaced"
        # A run that was killed in this step has already moved the earlier model's record.
        record = read_record(self.path / TRAINING_FILE) or read_record(replaced / TRAINING_FILE)
        listed = (TRAINING_FILE, *record.get("files", []))
        inside = (name for name in listed if (self.path / name).resolve().is_relative_to(self.path.resolve()))
        earlier = [name for name in inside if (self.path / name).is_file()]
        move_together(
            [(self.path / name, replaced / name) for name in earlier]
            + [(self._staging / name, self.path / name) for name in (*files, TRAINING_FILE)]
        )
        for name in earlier:
            with suppress(OSError):
                (self.path / name).parent.rmdir()

    def _refuse_wrong_place(self) -> None:
        if self.path.is_file():
            raise TrainerError(f"{self.path} is a file. Choose a folder for --out.")
        with plugin() as corpora:
            corpora.refuse_inside_corpus(self.path)
            if not (self.path / TRAINING_FILE).exists() and corpora.is_corpus(self.path):
                raise TrainerError(f"{self.path} belongs to a corpus. Choose another --out.")

    def _refuse_others_files(self, overwrite: bool) -> None:
        if (self.path / TRAINING_FILE).exists():
            what = "from other data or options" if is_whole(self.path) else "that has lost some of its files"
            if not overwrite:
                raise TrainerError(
                    f"{self.path} holds a model {what}. Choose another --out, or pass --overwrite."
                )
        elif not self._claim.exists():
            for name in (*_USUAL_FILES, CARD_FILE, METRICS_FILE, READER_FILE, REPORT_FILE):
                if (self.path / name).exists():
                    raise TrainerError(
                        f"{self.path / name} was not written by qa-train, so it is never replaced. "
                        "Choose another --out."
                    )
