"""Spell a workbook's number as its author saw it: 007, 45% and 10:30 are stored as 7, 0.45 and 0.4375."""

import re
from collections.abc import Collection
from datetime import datetime

from xlfmt import format_value

_GENERAL = (0, 49, "General", "@")
# Some built-in formats follow the settings of the author's computer, which the file does not record.
_SHORT_DATES = [
    *("yyyy-mm-dd", "m/d/yyyy", "mm/dd/yyyy", "dd/mm/yyyy", "d/m/yyyy", r"dd\.mm\.yyyy", r"d\.m\.yyyy"),
    *("dd-mm-yyyy", "yyyy/mm/dd", "yyyy/m/d", "m/d/yy", "dd/mm/yy", "mm-dd-yy"),
]
_LOCAL_FORMATS = {14: _SHORT_DATES, 22: [f"{date} h:mm" for date in _SHORT_DATES]}
_EAST_ASIAN_DATES = [*range(27, 32), 36, *range(50, 59)]
_LOCAL_FORMATS |= {number: [*_SHORT_DATES, 'yyyy"年"m"月"d"日"'] for number in _EAST_ASIAN_DATES}
_DECIMAL_COMMA = str.maketrans(".,", ",.")


def shown(value: float | datetime, style: str | int, from_1904: bool, nearby: Collection[str]) -> str:
    """`style` is a format's code, or a built-in one's number. `nearby` holds the texts of the cell's row.

    Where the spelling depends on the author's country, it is the one that those texts use.
    """
    if style in _GENERAL:
        spellings = [_in_full(value)]
    else:
        spellings = [_formatted(value, code, from_1904) for code in _codes(style)]
    if "." in spellings[0] or "," in spellings[0]:
        spellings.append(spellings[0].translate(_DECIMAL_COMMA))
    if len(spellings) == 1:
        return spellings[0]
    return next((each for each in spellings if any(_uses(text, each) for text in nearby)), spellings[0])


def _codes(style: str | int) -> list[str]:
    if isinstance(style, str):
        return [style]
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    return _LOCAL_FORMATS.get(style) or [BUILTIN_FORMATS.get(style, "General")]


def _formatted(value: float | datetime, code: str, from_1904: bool) -> str:
    try:
        text = str(format_value(value, code, date1904=from_1904)).strip()
    except (ValueError, ArithmeticError, LookupError):
        text = ""
    # A format may hide a value, or show #### for one that it cannot spell. The cell is not blank for that.
    return text if text.strip("#") else _in_full(value)


def _in_full(value: float | datetime) -> str:
    """Excel keeps 15 digits. It shows fewer in a narrow column, which would make two long ids the same."""
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(int(value)) if value.is_integer() else f"{value:.15g}"


def _uses(text: str, spelling: str) -> bool:
    return spelling in text and bool(re.search(rf"(?<!\d){re.escape(spelling)}(?!\d)", text))
