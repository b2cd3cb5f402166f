"""Apply one copy's edits, and carry every answer through them by its offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter

from augment.base.terminal import quoted
from augment.ops.checking import BadEditError, check_edit
from augment.ops.edits import AddQuestion, Borrow, DropQuestion, Edit, EditQuestion, Move, Replace
from augment.ops.passage import Passage, Question
from augment.text.spans import Span

# A question of a copy, after the index of the one that it was made from. An added one has None.
Asked = tuple[int | None, Question]


@dataclass(slots=True)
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


# A piece says where a range of the original is in the copy: its start, end, new start and new end, and the
# edit that replaced it, if any did. It is a plain tuple, since a named one takes three times as long to make.
_Piece = tuple[int, int, int, int, Replace | None]
_START, _END = itemgetter(0), itemgetter(1)


def apply(op: str, number: int, passage: Passage, edits: Sequence[Edit], only: int | None = None) -> Copy:
    """Raise `BadEditError` for edits that would break an answer or contradict one another.

    The copy has all the questions that the edits leave, or `only` the one with this index.
    """
    text_edits: list[Replace | Move] = []
    question_edits: list[Edit] = []
    borrowed = []
    for edit in edits:
        check_edit(edit, passage)
        if isinstance(edit, (Replace, Move)):
            text_edits.append(edit)
        elif isinstance(edit, Borrow):
            borrowed.append(edit.passage_id)
        else:
            question_edits.append(edit)
    text = passage.text
    context, splices, pieces = _splice(text, text_edits)
    if splices and (not context or context.isspace()):
        raise BadEditError("its edits leave nothing of the passage")

    spans: dict[Span, Span] = {}
    questions = []
    for index, question, has_new_aliases in _questions(passage, question_edits, only):
        answers, aliases = question.answers, question.aliases
        for answer in answers:
            if answer not in spans:
                spans[answer] = _carry(passage, answer, pieces) if splices else answer
        carried = tuple(map(spans.__getitem__, answers))
        if aliases and not has_new_aliases:
            is_same = all(text[slice(*old)] == context[slice(*spans[old])] for old in answers)
            aliases = aliases if is_same else ()
        if not carried:
            aliases = ()
        if carried != answers or aliases != question.aliases:
            question = Question(question.text, carried, aliases, question.labelled)
        questions.append((index, question))
    return Copy(op, number, context, splices, spans, tuple(questions), frozenset(borrowed))


def _splice(text: str, edits: list[Replace | Move]) -> tuple[str, tuple[Replace, ...], list[_Piece]]:
    if not edits:
        return text, (), []
    # Each replacement, with the edit that it stands for.
    steps: list[tuple[Replace, Replace | Move]] = []
    for edit in edits:
        if isinstance(edit, Replace):
            steps.append((edit, edit))
        elif edit.start < edit.end:
            steps.append((Replace(edit.start, edit.end, ""), edit))
            steps.append((Replace(edit.to, edit.to, text[edit.start : edit.end]), edit))
    steps.sort(key=lambda step: (step[0].start, step[0].end))

    parts: list[str] = []
    pieces: list[_Piece] = []
    position = size = 0
    for splice, edit in steps:
        if splice.start < position:
            raise BadEditError(f"{quoted(edit, 120)} overlaps another of its edits")
        new_start = size + splice.start - position
        if position < splice.start:
            pieces.append((position, splice.start, size, new_start, None))
        parts += (text[position : splice.start], splice.text)
        position, size = splice.end, new_start + len(splice.text)
        if edit is not splice:
            if splice.text:
                pieces.append((edit.start, edit.end, new_start, size, None))
        elif splice.start < position:
            pieces.append((splice.start, position, new_start, size, splice))
    if position < len(text):
        pieces.append((position, len(text), size, size + len(text) - position, None))
        parts.append(text[position:])
    pieces.sort(key=_START)
    return "".join(parts), tuple(map(_START, steps)), pieces


def _carry(passage: Passage, answer: Span, pieces: list[_Piece]) -> Span:
    touched = pieces[
        bisect_right(pieces, answer.start, key=_END) : bisect_left(pieces, answer.end, key=_START)
    ]
    first_start, _, first_new_start, _, _ = touched[0]
    reached = first_new_start
    for start, end, new_start, new_end, edit in touched:
        if edit and not (
            edit.answers_follow and answer.start <= start and end <= answer.end and edit.text.strip()
        ):
            raise BadEditError(f"{quoted(edit, 120)} reaches into {_named(answer, passage)}")
        if new_start != reached:
            raise BadEditError(f"an insertion or a move splits {_named(answer, passage)}")
        reached = new_end
    return Span(first_new_start + answer.start - first_start, reached - (end - answer.end))


def _named(answer: Span, passage: Passage) -> str:
    return f"the answer {quoted(passage[answer])} at {answer.start}:{answer.end}"


def _questions(
    passage: Passage, edits: Sequence[Edit], only: int | None
) -> list[tuple[int | None, Question, bool]]:
    """The copy's questions, still with the original's offsets, and whether each was given aliases."""
    changes: dict[int, Edit] = {}
    added: list[tuple[int | None, Question, bool]] = []
    for edit in edits:
        if isinstance(edit, AddQuestion):
            added.append((None, Question(edit.text, _spans(edit.answers)), False))
        elif isinstance(edit, (EditQuestion, DropQuestion)):
            earlier = changes.setdefault(edit.index, edit)
            if earlier is not edit and earlier != edit:
                raise BadEditError(f"it has two edits for question {edit.index}")
    asked: list[tuple[int | None, Question, bool]] = []
    for index in range(len(passage.questions)) if only is None else [only]:
        question, change = passage.questions[index], changes.get(index)
        if change is None:
            asked.append((index, question, False))
        elif isinstance(change, EditQuestion):
            asked.append((index, _edited(question, change), change.aliases is not None))
    return asked + added


def _edited(question: Question, edit: EditQuestion) -> Question:
    answers = question.answers if edit.answers is None else _spans(edit.answers)
    aliases = question.aliases if question.aliases and set(answers) <= set(question.answers) else ()
    return Question(
        edit.text or question.text,
        answers,
        aliases if edit.aliases is None else tuple(edit.aliases),
        question.labelled or edit.answers is not None,
    )


def _spans(pairs: Sequence[tuple[int, int]]) -> tuple[Span, ...]:
    return tuple([Span(int(start), int(end)) for start, end in pairs])
