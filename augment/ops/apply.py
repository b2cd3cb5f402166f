"""Apply one copy's edits, and carry every answer through them by its offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from augment.base.terminal import quoted
from augment.ops.checking import BadEditError, check_edit
from augment.ops.edits import AddQuestion, Borrow, DropQuestion, Edit, EditQuestion, Move, Replace
from augment.ops.passage import Passage, Question
from augment.text.spans import Span

# A question of a copy, after the index of the one that it was made from. An added one has None.
Asked = tuple[int | None, Question]


@dataclass(frozen=True)
class Copy:
    """One copy of a passage. `spans` maps each answer's (start, end) in the original to its place here.

    In `edits`, which are ordered by position, a move is a deletion and an insertion. `borrowed` has the ids
    of the passages that lent it text. Where each question gets a passage of its own, those share a `number`.
    """

    op: str
    number: int
    context: str
    edits: tuple[Replace, ...]
    spans: dict[Span, Span]
    questions: tuple[Asked, ...]
    borrowed: frozenset[str]


class _Piece(NamedTuple):
    """Where a range of the original is in the copy. `edit` replaced it, if any did."""

    start: int
    end: int
    new_start: int
    new_end: int
    edit: Replace | None


def apply(op: str, number: int, passage: Passage, edits: Sequence[Edit], only: int | None = None) -> Copy:
    """Raise `BadEditError` for edits that would break an answer or contradict one another.

    The copy has all the questions that the edits leave, or `only` the one with this index.
    """
    for edit in edits:
        check_edit(edit, passage)
    context, splices, pieces = _splice(passage.text, edits)
    if splices and not context.strip():
        raise BadEditError("its edits leave nothing of the passage")
    asked = _questions(passage, edits, only)
    answers = dict.fromkeys(answer for _, question, _ in asked for answer in question.answers)
    spans = {answer: _carry(passage, answer, pieces) for answer in answers}
    questions = []
    for index, question, has_new_aliases in asked:
        carried = tuple(spans[answer] for answer in question.answers)
        is_same = all(passage[old] == context[slice(*spans[old])] for old in question.answers)
        aliases = question.aliases if carried and (is_same or has_new_aliases) else ()
        questions.append((index, Question(question.text, carried, aliases, question.labelled)))
    borrowed = frozenset(edit.passage_id for edit in edits if isinstance(edit, Borrow))
    return Copy(op, number, context, tuple(splices), spans, tuple(questions), borrowed)


def _splice(text: str, edits: Sequence[Edit]) -> tuple[str, list[Replace], list[_Piece]]:
    # Each replacement, with the edit that it stands for.
    steps: list[tuple[Replace, Replace | Move]] = []
    for edit in edits:
        if isinstance(edit, Replace):
            steps.append((edit, edit))
        elif isinstance(edit, Move) and edit.start < edit.end:
            steps.append((Replace(edit.start, edit.end, ""), edit))
            steps.append((Replace(edit.to, edit.to, text[edit.start : edit.end]), edit))
    steps.sort(key=lambda step: (step[0].start, step[0].end))

    parts, pieces, position, size = [], [], 0, 0
    for splice, edit in steps:
        if splice.start < position:
            raise BadEditError(f"{quoted(edit, 120)} overlaps another of its edits")
        new_start = size + splice.start - position
        pieces.append(_Piece(position, splice.start, size, new_start, None))
        parts += [text[position : splice.start], splice.text]
        position, size = splice.end, new_start + len(splice.text)
        if isinstance(edit, Replace):
            pieces.append(_Piece(edit.start, edit.end, new_start, size, edit))
        elif splice.text:
            pieces.append(_Piece(edit.start, edit.end, new_start, size, None))
    pieces.append(_Piece(position, len(text), size, size + len(text) - position, None))
    pieces = sorted((piece for piece in pieces if piece.start < piece.end), key=lambda piece: piece.start)
    return "".join(parts) + text[position:], [splice for splice, _ in steps], pieces


def _carry(passage: Passage, answer: Span, pieces: list[_Piece]) -> Span:
    first = bisect_right(pieces, answer.start, key=lambda piece: piece.end)
    touched = pieces[first : bisect_left(pieces, answer.end, key=lambda piece: piece.start)]
    named = f"the answer {quoted(passage[answer])} at {answer.start}:{answer.end}"
    for number, (start, end, new_start, _, edit) in enumerate(touched):
        is_inside = answer.start <= start and end <= answer.end
        if edit and not (edit.answers_follow and is_inside and edit.text.strip()):
            raise BadEditError(f"{quoted(edit, 120)} reaches into {named}")
        if number and new_start != touched[number - 1].new_end:
            raise BadEditError(f"an insertion or a move splits {named}")
    head, tail = touched[0], touched[-1]
    return Span(head.new_start + answer.start - head.start, tail.new_end - (tail.end - answer.end))


def _questions(
    passage: Passage, edits: Sequence[Edit], only: int | None
) -> list[tuple[int | None, Question, bool]]:
    """The copy's questions, still with the original's offsets, and whether each was given aliases."""
    changes: dict[int, EditQuestion | DropQuestion] = {}
    for edit in edits:
        if isinstance(edit, EditQuestion | DropQuestion) and changes.setdefault(edit.index, edit) != edit:
            raise BadEditError(f"it has two edits for question {edit.index}")
    asked: list[tuple[int | None, Question, bool]] = []
    for index in range(len(passage.questions)) if only is None else [only]:
        question, change = passage.questions[index], changes.get(index)
        if change is None:
            asked.append((index, question, False))
        elif isinstance(change, EditQuestion):
            asked.append((index, _edited(question, change), change.aliases is not None))
    added = (edit for edit in edits if isinstance(edit, AddQuestion))
    return asked + [(None, Question(edit.text, _spans(edit.answers)), False) for edit in added]


def _edited(question: Question, edit: EditQuestion) -> Question:
    answers = question.answers if edit.answers is None else _spans(edit.answers)
    aliases = question.aliases if set(answers) <= set(question.answers) else ()
    return Question(
        edit.text or question.text,
        answers,
        aliases if edit.aliases is None else tuple(edit.aliases),
        question.labelled or edit.answers is not None,
    )


def _spans(pairs: Sequence[tuple[int, int]]) -> tuple[Span, ...]:
    return tuple(Span(int(start), int(end)) for start, end in pairs)
