"""Read a row's answers, in any of the shapes in which people store them."""

from typing import Any

from augment.base.terminal import quoted
from augment.reading.cells import as_offset, as_text
from augment.reading.columns import USUAL_NAMES, simplified
from augment.reading.literals import parse_literal
from augment.reading.records import Answer, BadRecordError

YES_OR_NO = "it has a yes/no answer, which has no span in the passage"

_PART_OF_KEY = {"text": "answer"} | {
    simplified(name): role
    for role in ("answer", "answer_start", "answer_end")
    for name in USUAL_NAMES[role].split()
}


def read_answers(
    value: Any, start: Any, end: Any, context: str, leftovers: list[dict[str, Any]]
) -> list[Answer]:
    """The answers in a row's answer, start and end cells. Their other fields are added to `leftovers`."""
    if (answers := _in_squad_shape(value)) is not None:
        return answers
    if isinstance(start, str):
        start = parse_literal(start)
    if isinstance(end, str):
        end = parse_literal(end)
    if isinstance(value, str):
        value = _unpack_cell(value, start, context)

    if not holds_own_offsets(value):
        return _from_parts(value, start, end)
    objects = value if isinstance(value, list) else [value]
    return [answer for each in objects for answer in _from_object(each, leftovers)]


def holds_own_offsets(value: Any) -> bool:
    """Whether the answers are objects, so that any `start` or `end` beside them means something else."""
    objects = value if isinstance(value, list) else [value]
    return bool(objects) and all(isinstance(each, dict) for each in objects)


def _in_squad_shape(value: Any) -> list[Answer] | None:
    """A shortcut for well-formed SQuAD and Hugging Face answers, which is what nearly all data has."""
    try:
        if type(value) is dict and len(value) == 2 and type(value["text"]) is list:
            parts = zip(value["text"], value["answer_start"], strict=True)
            answers = [Answer(text, start) for text, start in parts]
        elif type(value) is list and value and max(map(len, value)) == 2:
            answers = [Answer(answer["text"], answer["answer_start"]) for answer in value]
        else:
            return None
    except (KeyError, TypeError, ValueError):
        return None
    for text, start, _ in answers:
        if not (type(text) is str and text.strip() and type(start) is int and start >= 0):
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


def _from_object(answer: dict[str, Any], leftovers: list[dict[str, Any]]) -> list[Answer]:
    if "startOffset" in answer and "start" in answer:
        raise BadRecordError(
            "its span was marked on HTML or a dialogue, so it counts within one element and not within the "
            "passage; label the plain text, with Label Studio's <Text> tag"
        )
    parts: dict[str, Any] = {}
    others = {}
    for key, value in answer.items():
        part = _PART_OF_KEY.get(simplified(key))
        if part and part not in parts:
            parts[part] = value
        else:
            others[key] = value
    if answer and not parts:
        raise BadRecordError(f"its answer has the fields {quoted(', '.join(answer))}, and no text or offset")
    # Haystack's annotation tool marks these, and stores the evidence or nothing as the text.
    if others.get("answer_category") in ("YES", "NO"):
        raise BadRecordError(YES_OR_NO)
    if others:
        leftovers.append(others)
    return _from_parts(parts.get("answer"), parts.get("answer_start"), parts.get("answer_end"))


def _from_parts(text: Any, start: Any, end: Any) -> list[Answer]:
    if isinstance(text, list):
        texts = text
    elif text is None and isinstance(start, list) and isinstance(end, list):
        texts = [None] * len(start)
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
    if isinstance(text, bool):
        raise BadRecordError(YES_OR_NO)
    if isinstance(start, list):
        if len(start) > 2:
            raise BadRecordError(f"it has one answer text but {len(start)} offsets")
        start, end = [*start, end][:2] if start else (None, end)
    text, start = as_text(text, "answer"), as_offset(start)
    end = None if end is None else as_offset(end)
    if text and not text.isspace():
        return [Answer(text, start, end)]
    return [] if start is None or start == end == 0 else [Answer(None, start, end)]
