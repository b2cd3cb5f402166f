"""Read one value as text, an offset or a flag, however its file spells it."""

import math
import re
from typing import Any

from augment.base.terminal import quoted
from augment.reading.records import BadRecordError

# pandas, R and databases write these words for a missing number.
MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "\\n"})
_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0"], False
)
# An offset is a whole number, so 1,234 and 1.234 can mean only one thing.
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.' \xa0\u202f]\d{3}){1,3}")
_NUMBER = re.compile(r"[+-]?\d{1,15}([.,]\d{0,20})?([eE][+-]?0?\d)?")


def as_text(value: Any, role: str) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, bytes):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise BadRecordError(f"the {role} is bytes that are not UTF-8 text") from None
    if isinstance(value, list | tuple | dict):
        raise BadRecordError(
            f"the {role} is a {type(value).__name__}, where text is needed; a field inside it is named by "
            "its path, as in --column context=document.text or context=passages.0"
        )
    return str(value)


def as_offset(value: Any) -> int | None:
    """A position in the passage, or None where the value is blank or -1."""
    if type(value) is str and value.isdecimal() and len(value) < 16:
        return int(value)
    if type(value) is not int:
        text = as_text(value, "offset").strip()
        if text.lower() in MISSING_WORDS:
            return None
        if _GROUPED.fullmatch(text):
            value = int(re.sub(r"\D", "", text))
        elif _NUMBER.fullmatch(text) and (number := float(text.replace(",", "."))).is_integer():
            value = int(number)
        else:
            raise BadRecordError(f"the offset {quoted(text)} is not a whole number")
    if value < -1:
        raise BadRecordError(f"the offset {quoted(value)} is negative")
    return None if value == -1 else value


def as_flag(value: Any, role: str) -> bool | None:
    if value is None or isinstance(value, bool):
        return value
    text = as_text(value, role).strip().lower()
    if text not in _FLAGS and text not in MISSING_WORDS:
        raise BadRecordError(f"{role} is {quoted(value)}, where true or false is needed")
    return _FLAGS.get(text)
