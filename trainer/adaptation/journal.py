"""The clock of an `adapt` run, and what it has decided and finished, so that a repeated command goes on."""

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from trainer.display import duration, say
from trainer.model.folder import read_record, write_record
from trainer.training.checkpoints import RunFolder

Entry = TypeVar("Entry")


class Journal:
    def __init__(self, folder: RunFolder, seconds: float, began: float, shown: bool) -> None:
        """`began` is on time.monotonic's clock. The time of earlier calls counts up to their last entry."""
        self._folder, self._seconds, self.shown = folder, seconds, shown
        self._path = folder.parts / "journal.json"
        earlier = read_record(self._path)
        self._entries: dict[str, Any] = earlier.get("entries", {})
        self._began = began - earlier.get("spent", 0)

    @property
    def spent(self) -> float:
        return time.monotonic() - self._began

    @property
    def left(self) -> float:
        return self._seconds - self.spent

    def path(self, name: str) -> Path:
        return self._folder.parts / name

    def once(self, name: str, work: Callable[[], Entry]) -> Entry:
        """The result of `work`, from this call or, through JSON, from an interrupted one."""
        if name not in self._entries:
            # Through JSON and back, so that a resumed run goes on from just what an unbroken one has.
            self._entries[name] = json.loads(json.dumps(work()))
            write_record(self._path, {"spent": self.spent, "entries": self._entries})
        return self._entries[name]

    def say(self, message: str) -> None:
        if self.shown:
            say(f"[{duration(self.spent)}] {message}")
