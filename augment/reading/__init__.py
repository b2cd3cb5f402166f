"""From a user's files to checked rows in the corpus schema. docs/input-formats.md is the reference.

inputs -> containers (bytes to rows) -> layouts (rows to records) -> checking (repairs) -> source
"""

from augment.reading.options import Data, ReadOptions
from augment.reading.report import InputFile, InvalidDataError, ReadReport
from augment.reading.source import Source, open_source, read_table

__all__ = [
    "Data",
    "InputFile",
    "InvalidDataError",
    "ReadOptions",
    "ReadReport",
    "Source",
    "open_source",
    "read_table",
]
