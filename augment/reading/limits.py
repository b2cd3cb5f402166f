"""How large an input may be. Each limit is far above real data; docs/input-formats.md lists them."""

from augment.reading.records import UnreadableFileError

MEBIBYTE = 2**20

# A record is one JSON line, paragraph or table row. A passage of a million characters fits, even escaped.
MAX_RECORD_CHARACTERS = 32 * MEBIBYTE
MAX_NESTING = 250
# Excel can save an empty line for each of a sheet's 2**20 rows.
MAX_BLANK_LINES = 2**21
MAX_UNUSABLE_RECORDS = 100_000
# A passage's rows each hold its text and must fit one Arrow column of 2 GiB, at up to 4 bytes a character.
MAX_PASSAGE_TIMES_QUESTIONS = 500_000_000

FREELY_EXPANDED_BYTES = 256 * MEBIBYTE
MAX_EXPANSION = 250
# A workbook's strings are all held in memory while it is read.
MAX_WORKBOOK_BYTES = 1024 * MEBIBYTE


def check_expansion(packed_bytes: int, unpacked_bytes: int) -> None:
    if unpacked_bytes > max(FREELY_EXPANDED_BYTES, MAX_EXPANSION * packed_bytes):
        raise UnreadableFileError(
            f"it expands past the limit of {FREELY_EXPANDED_BYTES // MEBIBYTE} MiB or {MAX_EXPANSION} times "
            "its size. If it really is a dataset, store it uncompressed."
        )


def record_too_large(place: str) -> UnreadableFileError:
    return UnreadableFileError(
        f"{place} is larger than the limit of {MAX_RECORD_CHARACTERS:,} characters for one record. "
        "Cut it into shorter passages."
    )


def too_many_empty(limit: int, things: str) -> UnreadableFileError:
    return UnreadableFileError(f"it has more than the limit of {limit:,} {things} in a row. Remove them.")


def nested_too_deeply(place: str) -> UnreadableFileError:
    return UnreadableFileError(
        f"{place} is nested deeper than the limit of {MAX_NESTING} levels. Flatten or remove that field."
    )


def too_many_questions(passage: str) -> UnreadableFileError:
    return UnreadableFileError(
        f"{passage} has too many questions or answers for its length: the limit for their number times its "
        f"characters is {MAX_PASSAGE_TIMES_QUESTIONS:,}. Cut it into shorter passages."
    )
