"""Turn a question-answering dataset into a larger corpus in which every answer offset is still right."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from augment.base.memory import rare_cycle_collection

if TYPE_CHECKING:
    from augment.base.errors import AugmentError as AugmentError
    from augment.commands.augmenter import Augmenter as Augmenter
    from augment.commands.convert import convert as convert
    from augment.commands.generate import check_options as check_options
    from augment.commands.generate import generate as generate
    from augment.commands.preview import preview as preview
    from augment.commands.report import report as report
    from augment.commands.split import split as split
    from augment.commands.validate import validate as validate
    from augment.lexicon.build import build_lexicon as build_lexicon
    from augment.ops.edits import AddQuestion as AddQuestion
    from augment.ops.edits import DropQuestion as DropQuestion
    from augment.ops.edits import Edit as Edit
    from augment.ops.edits import EditQuestion as EditQuestion
    from augment.ops.edits import Move as Move
    from augment.ops.edits import Replace as Replace
    from augment.ops.passage import Passage as Passage
    from augment.options import AugmentOptions as AugmentOptions
    from augment.reading import ReadOptions as ReadOptions
    from augment.reading import read_table as read_table
    from augment.reading.passages import read_passages as read_passages
    from augment.writing.tables import write_table as write_table

# Each name's module is imported on first use, so that a command loads only what it needs.
_HOMES = {
    "AugmentError": "base.errors",
    "AugmentOptions": "options",
    "Augmenter": "commands.augmenter",
    "AddQuestion": "ops.edits",
    "DropQuestion": "ops.edits",
    "Edit": "ops.edits",
    "EditQuestion": "ops.edits",
    "Move": "ops.edits",
    "Replace": "ops.edits",
    "Passage": "ops.passage",
    "ReadOptions": "reading",
    "build_lexicon": "lexicon.build",
    "check_options": "commands.generate",
    "convert": "commands.convert",
    "generate": "commands.generate",
    "preview": "commands.preview",
    "read_passages": "reading.passages",
    "read_table": "reading",
    "report": "commands.report",
    "split": "commands.split",
    "validate": "commands.validate",
    "write_table": "writing.tables",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with rare_cycle_collection():
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
