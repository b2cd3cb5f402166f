"""Turn a question-answering dataset into a larger corpus in which every answer offset is still right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from augment.converting import convert as convert
    from augment.copies import AugmentOptions as AugmentOptions
    from augment.errors import AugmentError as AugmentError
    from augment.generating import check_options as check_options
    from augment.generating import generate as generate
    from augment.lexicon.build import build_lexicon as build_lexicon
    from augment.per_passage.edits import AddQuestion as AddQuestion
    from augment.per_passage.edits import DropQuestion as DropQuestion
    from augment.per_passage.edits import Edit as Edit
    from augment.per_passage.edits import EditQuestion as EditQuestion
    from augment.per_passage.edits import Move as Move
    from augment.per_passage.edits import Replace as Replace
    from augment.per_passage.passage import Passage as Passage
    from augment.previewing import preview as preview
    from augment.reading import ReadOptions as ReadOptions
    from augment.reading import read_table as read_table
    from augment.reading.passages import read_passages as read_passages
    from augment.reporting import report as report
    from augment.splitting import split as split
    from augment.validating import validate as validate
    from augment.writing.tables import write_table as write_table

# Each name's module is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "AugmentError": "errors",
    "AugmentOptions": "copies",
    "AddQuestion": "per_passage.edits",
    "DropQuestion": "per_passage.edits",
    "Edit": "per_passage.edits",
    "EditQuestion": "per_passage.edits",
    "Move": "per_passage.edits",
    "Replace": "per_passage.edits",
    "Passage": "per_passage.passage",
    "ReadOptions": "reading",
    "build_lexicon": "lexicon.build",
    "check_options": "generating",
    "convert": "converting",
    "generate": "generating",
    "preview": "previewing",
    "read_passages": "reading.passages",
    "read_table": "reading",
    "report": "reporting",
    "split": "splitting",
    "validate": "validating",
    "write_table": "writing.tables",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
