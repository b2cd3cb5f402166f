"""Put several new files and folders in place of old ones as one step, which can be undone until its end.

The new ones wait in `new/` of a work folder. A journal names them, the old ones move out to `old/`, and the
new ones move in. The last of these moves decides. Before it, `previous` still finds each old file, and
`undo` puts everything back, even after a kill.
"""

import json
from collections.abc import Iterator, Sequence

from augment.base.errors import AugmentError
from augment.base.files import Location


class Swap:
    """Names are relative to `root`, with forward slashes."""

    def __init__(self, root: Location, work: Location) -> None:
        self.root = root
        self.new, self._old, self.journal = work / "new", work / "old", work / "swap.json"
        entries = self.journal.read_json()
        self._present: list[str] = entries.get("present", [])
        self.arriving: list[str] = entries.get("arriving", [])
        if any(".." in name.split("/") or name.startswith("/") for name in self._present + self.arriving):
            raise AugmentError(f"{self.journal} is damaged: it names files outside {root}. Remove it.")

    @property
    def is_under_way(self) -> bool:
        return bool(self.arriving) and (self.new / self.arriving[-1]).exists()

    def plan(self, names: Sequence[str]) -> bytes:
        """The journal of a swap of these names. One that has no new version is removed."""
        self._present = [each for name in names for each in _movable(self.root, name)]
        self.arriving = [each for name in names for each in _movable(self.new, name)]
        return json.dumps({"present": self._present, "arriving": self.arriving}).encode()

    def moves(self, *, staying: str) -> list[tuple[Location, Location]]:
        """`staying` names a last file that is replaced where it stands, so that it is never missing."""
        out = [(self.root / name, self._old / name) for name in reversed(self._present) if name != staying]
        return out + [(self.new / name, self.root / name) for name in self.arriving]

    def undo(self) -> None:
        """Undo the swap if it is under way, and forget it in any case."""
        if self.is_under_way:
            for name in reversed(self.arriving):
                if (self.root / name).exists() and not (self.new / name).exists():
                    (self.root / name).move(self.new / name)
                elif self.root.remote and name not in self._present:
                    # An object store moves by copying, and may have stopped with the file in both places.
                    (self.root / name).remove()
            for name in self._present:
                if (self._old / name).exists():
                    (self._old / name).move(self.root / name)
        self.journal.remove()
        self._old.remove()

    def previous(self, name: str) -> Location:
        """Where the file is that had this name when the swap began. If there was none, there is none."""
        is_new = name in self.arriving and name not in self._present
        return self._old / name if is_new or (self._old / name).exists() else self.root / name


def _movable(folder: Location, name: str) -> Iterator[str]:
    """A disk moves a folder at once, and an object store one file at a time."""
    if folder.remote and (folder / name).is_folder():
        for child in (folder / name).children():
            yield from _movable(folder, f"{name}/{child.name}")
    elif (folder / name).exists():
        yield name
