"""What `qa-train` uses of this package. It finds this module through an entry point."""

import os
from functools import cache
from pathlib import Path

from augment.base.errors import AugmentError
from augment.base.files import Location
from augment.commands.generate import check_options, generate
from augment.commands.highlighting import Mark, stretches
from augment.commands.rendering import render_page
from augment.copying.retriever import Retriever
from augment.corpus.recognise import is_corpus, is_finished, refuse_inside_corpus
from augment.corpus.schema import SCHEMA, passage_id
from augment.options import ENGLISH, OPERATIONS, AugmentOptions
from augment.reading import ReadOptions, open_source
from augment.reading.passages import passages_of
from augment.text.languages import SpacyLanguage
from augment.writing.tables import write_table

__all__ = [
    "OPERATIONS",
    "SCHEMA",
    "AugmentError",
    "AugmentOptions",
    "Mark",
    "ReadOptions",
    "Retriever",
    "check_options",
    "generate",
    "is_corpus",
    "is_finished",
    "local_path",
    "open_source",
    "passage_id",
    "passages_of",
    "refuse_inside_corpus",
    "render_page",
    "stretches",
    "usable_language",
    "write_table",
]


def local_path(path: str | os.PathLike[str]) -> Path | None:
    """Where a path or a file:// URL leads on this machine; None for a remote one."""
    return Location.parse(os.fspath(path)).local_path


@cache
def usable_language(code: str | None) -> str:
    """The `lang` to augment with. The trainer can score languages that spaCy cannot split into words."""
    if code is None or code == ENGLISH:
        return ENGLISH
    try:
        SpacyLanguage(code)
    except AugmentError:
        return "xx"
    return code
