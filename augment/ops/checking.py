"""Refuse an edit that makes no sense on its own. Clashes between edits are found on applying them."""

import re
from numbers import Integral
from typing import Any

from augment.base.terminal import quoted
from augment.ops.edits import AddQuestion, Borrow, DropQuestion, EditQuestion, Move, Replace
from augment.ops.passage import Passage

_HALF_OF_A_PAIR = re.compile("[\ud800-\udfff]")
_LISTS = (list, tuple)


class BadEditError(Exception):
    """The catcher adds the operation's name and the passage."""


def check_edit(edit: object, passage: Passage) -> None:
    if problem := _problem(edit, passage):
        raise BadEditError(f"{quoted(repr(edit), 120)} {problem}")


def _problem(edit: object, passage: Passage) -> str | None:
    size = len(passage.text)
    if isinstance(edit, Replace):
        problem = _range_problem(edit, size)
        return problem or (None if _is_text(edit.text) else "has a text that is not a valid string")
    if isinstance(edit, EditQuestion):
        return (
            _index_problem(edit.index, passage)
            or (None if edit.text is None else _question_problem(edit.text))
            or (None if edit.answers is None else _answers_problem(edit.answers, passage))
            or (None if edit.aliases is None else _aliases_problem(edit.aliases))
        )
    if isinstance(edit, Borrow):
        return None
    if isinstance(edit, Move):
        problem = _range_problem(edit, size)
        return problem or (
            None if _ascend(edit.to, size) else f"goes outside the passage's {size} characters"
        )
    if isinstance(edit, DropQuestion):
        return _index_problem(edit.index, passage)
    if isinstance(edit, AddQuestion):
        return _question_problem(edit.text) or _answers_problem(edit.answers, passage)
    return "is not a Replace, Move, EditQuestion, DropQuestion or AddQuestion"


def _range_problem(edit: Replace | Move, size: int) -> str | None:
    return (
        None if _ascend(edit.start, edit.end, size) else f"is not a range of the passage's {size} characters"
    )


def _index_problem(index: object, passage: Passage) -> str | None:
    count = len(passage.questions)
    return None if _ascend(index, count - 1) else f"names none of the passage's {count} questions"


def _question_problem(text: Any) -> str | None:
    return None if _is_text(text) and text.strip() else "has no question as its text"


def _answers_problem(answers: Any, passage: Passage) -> str | None:
    size = len(passage.text)
    if not (isinstance(answers, _LISTS) and all(_is_range(pair, size) for pair in answers)):
        return f"needs a list of answers, each a (start, end) within the passage's {size} characters"
    for answer in answers:
        if passage[answer].isspace() and answer not in passage.answers:
            return "has an answer that is only white space"
    return None


def _aliases_problem(aliases: object) -> str | None:
    are_texts = isinstance(aliases, _LISTS) and all(map(_is_text, aliases))
    return None if are_texts else "needs a list of strings as its aliases"


def _ascend(*numbers: Any) -> bool:
    previous: Any = 0
    for number in numbers:
        if not (type(number) is int or isinstance(number, Integral)) or number < previous:
            return False
        previous = number
    return True


def _is_text(text: object) -> bool:
    return isinstance(text, str) and (text.isascii() or not _HALF_OF_A_PAIR.search(text))


def _is_range(pair: object, size: int) -> bool:
    return isinstance(pair, _LISTS) and len(pair) == 2 and _ascend(*pair, size) and pair[0] < pair[1]
