"""Read a row's answers, in any of the shapes in which people store them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any

from augment.base.terminal import quoted
from augment.reading.cells import as_offset, as_text
from augment.reading.columns import role_named, simplified
from augment.reading.literals import parse_literal
from augment.reading.records import BLANK, NO_ANSWER, Answer, BadRecordError

YES_OR_NO = "it has a yes/no answer, which has no span in the passage"

# What people put between several answers in one cell. A comma is too often part of one answer.
SEPARATOR = re.compile(r"\s*[|;\n][|\s]*|\s+(?:/|OR)\s+")
_TEXT_AND_START = itemgetter("text", "answer_start")
_SEVERAL_OFFSETS = re.compile(rf"\s*+\d++((?>{SEPARATOR.pattern})\d++)+\s*")
_RANGE = re.compile(r"(\d{1,9}) ?[:–-] ?(\d{1,9})")
_VERDICT = r"(None|\d{1,9}:\d{1,9}(,\d{1,9}:\d{1,9})*)"
_ANNOTATORS = re.compile(rf"{_VERDICT}(\|{_VERDICT})*")
# The names that a part has only inside an answer object. NewsQA's JSON has the last three.
_OWN_KEYS = {
    "text": "answer",
    "texts": "answer",
    "spantext": "answer",
    "spans": "answer",
    "s": "answer_start",
    "e": "answer_end",
    "badquestion": "is_impossible",
}


def read_answers(
    value: Any, start: Any, end: Any, context: str, leftovers: list[dict[str, Any]]
) -> list[Answer]:
    """The answers in a row's answer, start and end cells. Their other fields are added to `leftovers`."""
    if type(value) is str and end is None and value[:1].isalnum() and value[-1] != ")":
        # One word-like text, with a plain offset or none, is what nearly every row of a table has.
        if start is None:
            return [Answer(value, None)]
        if type(start) is str and start.isdecimal() and len(start) < 16:
            return [Answer(value, int(start))]
    if isinstance(start, str):
        if isinstance(value, str) and _SEVERAL_OFFSETS.fullmatch(start):
            value, start, end = (
                SEPARATOR.split(cell.strip()) if isinstance(cell, str) else cell
                for cell in (value, start, end)
            )
        elif pair := _RANGE.fullmatch(start.strip()):
            start, end = pair.groups()
        else:
            start = parse_literal(start)
    end = parse_literal(end)
    if isinstance(value, str):
        value = _unpack_cell(value, start, context)

    if not holds_own_offsets(value):
        return _from_parts(value, start, end) or ([] if isinstance(value, list) else [BLANK])
    objects = value if isinstance(value, list) else [value]
    return [answer for each in objects for answer in _from_object(each, leftovers)]


def holds_own_offsets(value: Any) -> bool:
    """Whether the answers are objects, so that any `start` or `end` beside them means something else."""
    objects = value if isinstance(value, list) else [value]
    return bool(objects) and all(isinstance(each, dict | Answer) for each in objects)


def read_ranges(cell: Any, validated: Any, context: str) -> list[list[Answer]] | None:
    """Each annotator's answers, from a cell in NewsQA's notation: `196:228|196:202,217:228|None`.

    Where a second round of annotators has voted among those, as in `{"none": 1, "196:228": 2}`, it decides.
    """
    if not (isinstance(cell, str) and _ANNOTATORS.fullmatch(cell)):
        return None
    verdicts = cell.split("|")
    votes = parse_literal(validated)
    if isinstance(votes, dict) and votes and all(type(count) is int for count in votes.values()):
        verdicts = [verdict for verdict, count in votes.items() for _ in range(min(count, 100))]
    ranges = ([(int(start), int(end)) for start, end in _RANGE.findall(verdict)] for verdict in verdicts)
    # A range may take in the space after its last word, even past the end of the passage.
    return [
        [
            Answer(None, start, start + len(context[start:end].rstrip()) if end <= len(context) + 1 else end)
            for start, end in own
        ]
        for own in ranges
    ]


def computed_answer_fault(answer: Any) -> str:
    """DROP's answers are spans, a number or a date. The last two are worked out, not quoted."""
    if not (isinstance(answer, dict) and isinstance(answer.get("date"), dict) and "number" in answer):
        return ""
    is_computed = answer["number"] not in ("", None) or any(answer["date"].values())
    return "its answer is a number or a date that was worked out, and has no span" if is_computed else ""


def in_squad_shape(value: Any) -> list[Answer] | None:
    """A shortcut for well-formed SQuAD and Hugging Face answers, which is what nearly all data has."""
    answers = []
    try:
        if type(value) is list and sum(map(len, value)) == 2 * len(value):
            pairs: Iterable[Any] = map(_TEXT_AND_START, value)
        elif type(value) is dict and len(value) == 2 and type(value["text"]) is list:
            pairs = zip(*_TEXT_AND_START(value), strict=True)
        else:
            return None
        for text, start in pairs:
            if not (type(text) is str and text.strip() and type(start) is int and start >= 0):
                return None
            # This takes half the time of calling the class.
            answers.append(tuple.__new__(Answer, (text, start, None, "")))
    except (KeyError, TypeError, ValueError):
        return None
    return answers


def _unpack_cell(cell: str, start: Any, context: str) -> Any:
    """A cell such as `[1]` or `['a']` can be the answer itself, so only clear cases are unpacked."""
    value = parse_literal(cell)
    if not isinstance(value, list | dict) or not all(isinstance(each, str | dict) for each in value):
        return cell
    if cell not in context or (isinstance(start, list) and len(start) == len(value)):
        return value
    return cell if value or as_offset(start) is not None else value


def _from_object(answer: dict[str, Any] | Answer, leftovers: list[dict[str, Any]]) -> list[Answer]:
    if isinstance(answer, Answer):
        return [answer]
    parts: dict[str, Any] = {}
    others = {}
    for key, value in answer.items():
        part = _part_of_key(key)
        if part and part not in parts:
            parts[part] = value
        else:
            others[key] = value
    if others:
        leftovers.append(others)
    if parts.get("is_impossible") is True:
        return [NO_ANSWER]
    if verdict := by_category(others.get("answer_category")):
        return [verdict]
    if fault := _fault_of(answer, parts):
        return [Answer(None, None, fault=fault)]
    return _from_parts(parts.get("answer"), parts.get("answer_start"), parts.get("answer_end"))


def by_category(category: Any) -> Answer | None:
    """Haystack's annotation tool marks these, and stores the evidence or nothing as the text."""
    if category == "NOT_GIVEN":
        return NO_ANSWER
    return Answer(None, None, fault=YES_OR_NO) if category in ("YES", "NO") else None


@lru_cache(maxsize=256)
def _part_of_key(key: str) -> str | None:
    role = _OWN_KEYS.get(simplified(key)) or role_named(key)
    return role if role in ("answer", "answer_start", "answer_end", "is_impossible") else None


def _fault_of(answer: dict[str, Any], parts: dict[str, Any]) -> str:
    if "startOffset" in answer and "start" in answer:
        return (
            "its span was marked on HTML or a dialogue, so it counts within one element and not within the "
            "passage; label the plain text, with Label Studio's <Text> tag"
        )
    if answer and parts.keys() <= {"is_impossible"}:
        return (
            f"its answer has the fields {quoted(', '.join(answer))}, and no text or offset; "
            "name the field by its path, as in --column answer=answers.value"
        )
    if "number" in answer and isinstance(spans := answer.get("spans"), list) and len(spans) > 1:
        return f"its answer is {len(spans)} spans together, and a reader gives only one"
    return computed_answer_fault(answer)


def _from_parts(text: Any, start: Any, end: Any) -> list[Answer]:
    if isinstance(text, list):
        texts = text
    elif text is None and isinstance(start, list) and isinstance(end, list):
        texts = [None] * len(start)
    elif text is None and isinstance(start, list) and start and isinstance(start[0], list):
        return [answer for pair in start for answer in _single(None, pair, None)]
    else:
        return _single(text, start, end)
    starts, ends = (_one_each(offsets, len(texts)) for offsets in (start, end))
    return [answer for parts in zip(texts, starts, ends, strict=True) for answer in _single(*parts)]


def _one_each(offsets: Any, count: int) -> list[Any]:
    if not isinstance(offsets, list):
        offsets = [] if as_offset(offsets) is None else [offsets]
    if len(offsets) != count and any(as_offset(offset) is not None for offset in offsets):
        raise BadRecordError(f"it has {count} answer texts but {len(offsets)} offsets")
    return offsets if len(offsets) == count else [None] * count


def _single(text: Any, start: Any, end: Any) -> list[Answer]:
    """One answer, or none where both the text and the offset are blank."""
    try:
        if isinstance(text, bool):
            raise BadRecordError(YES_OR_NO)
        if isinstance(start, list):
            if len(start) > 2:
                raise BadRecordError(f"it has one answer text but {len(start)} offsets")
            start, end = [*start, end][:2] if start else (None, end)
        text, start = as_text(text, "answer"), as_offset(start)
        end = None if end is None else as_offset(end)
    except BadRecordError as error:
        return [Answer(text if isinstance(text, str) else None, None, fault=str(error))]
    if text and not text.isspace():
        return [Answer(text, start, end)]
    return [] if start is None or start == end == 0 else [Answer(None, start, end)]
