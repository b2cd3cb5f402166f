"""Refuse an edit that makes no sense on its own. Clashes between edits are found on applying them."""

import re
from numbers import Integral
from typing import Any

from augment.base.terminal import quoted
from augment.ops.edits import AddQuestion, Borrow, DropQuestion, EditQuestion, Move, Replace
from augment.ops.passage import Passage

_HALF_OF_A_PAIR = re.compile("[\ud800-\udfff]")


class BadEditError(Exception):
    """The catcher adds the operation's name and the passage."""


def check_edit(edit: object, passage: Passage) -> None:
    if problem := _problem(edit, passage):
        raise BadEditError(f"{quoted(repr(edit), 120)} {problem}")


def _problem(edit: object, passage: Passage) -> str | None:
    size = len(passage.text)
    if isinstance(edit, Borrow):
        return None
    if not isinstance(edit, Replace | Move | EditQuestion | DropQuestion | AddQuestion):
        return "is not a Replace, Move, EditQuestion, DropQuestion or AddQuestion"
    if isinstance(edit, Replace | Move) and not _ascend(edit.start, edit.end, size):
        return f"is not a range of the passage's {size} characters"
    if isinstance(edit, Move) and not _ascend(edit.to, size):
        return f"goes outside the passage's {size} characters"
    if isinstance(edit, Replace) and not _is_text(edit.text):
        return "has a text that is not a valid string"
    if isinstance(edit, EditQuestion | DropQuestion) and not _ascend(edit.index, len(passage.questions) - 1):
        return f"names none of the passage's {len(passage.questions)} questions"
    if isinstance(edit, EditQuestion | AddQuestion):
        may_stay = isinstance(edit, EditQuestion)
        if not (may_stay and edit.text is None) and not (_is_text(edit.text) and str(edit.text).strip()):
            return "has no question as its text"
        if not (may_stay and edit.answers is None) and not _are_answers(edit.answers, size):
            return f"needs a list of answers, each a (start, end) within the passage's {size} characters"
        if not all(passage[answer].strip() or answer in passage.answers for answer in edit.answers or ()):
            return "has an answer that is only white space"
    if isinstance(edit, EditQuestion) and edit.aliases is not None:
        are_texts = isinstance(edit.aliases, list | tuple) and all(map(_is_text, edit.aliases))
        return None if are_texts else "needs a list of strings as its aliases"
    return None


def _ascend(*numbers: Any) -> bool:
    previous: Any = 0
    for number in numbers:
        if not (type(number) is int or isinstance(number, Integral)) or number < previous:
            return False
        previous = number
    return True


def _is_text(text: object) -> bool:
    return isinstance(text, str) and not _HALF_OF_A_PAIR.search(text)


def _are_answers(answers: object, size: int) -> bool:
    return isinstance(answers, list | tuple) and all(
        isinstance(pair, list | tuple) and len(pair) == 2 and _ascend(*pair, size) and pair[0] < pair[1]
        for pair in answers
    )
