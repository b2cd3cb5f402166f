"""Check one file's records against each other and their passages, and make rows of the sound ones."""

from collections.abc import Iterator
from typing import NamedTuple

from augment.base.terminal import quoted
from augment.reading import limits
from augment.reading.checks.repairs import Repairer, Span
from augment.reading.layouts.rows import to_json
from augment.reading.records import BadRecordError, Problem, Record, pack, unpack
from augment.reading.spool import Spool


class Checked(NamedTuple):
    record: Record
    spans: list[Span]
    labelled: bool


class FileChecker:
    """Takes a whole file before it judges a record, since what a blank or an offset means depends on it."""

    def __init__(self, locate_by_question: bool) -> None:
        self._locate_by_question = locate_by_question
        self._results: Spool[Record | Problem] = Spool(pack, unpack)
        self._sheets_with_answers: set[str] = set()
        self._has_doubtful_offsets = False
        self._last_context = self._sound_context = ""
        self._passage_characters = 0

    def add(self, result: Record | Problem) -> None:
        if isinstance(result, Problem):
            self._results.append(result, len(result.record))
            return
        context = result.context
        if len(context) > limits.MAX_RECORD_CHARACTERS:
            raise limits.record_too_large(result.place)
        characters = len(result.question) + len(result.title) + len(result.meta)
        if context == self._last_context:
            result.context = context = self._last_context  # one copy for all of a passage's questions
        else:
            self._last_context, self._passage_characters = context, 0
            characters += len(context)
        # An answer that is given by its offsets alone can be as long as the passage.
        self._passage_characters += characters + len(context) * (len(result.answers or ()) or 1)
        if self._passage_characters > limits.MAX_PASSAGE_TIMES_QUESTIONS:
            raise limits.too_many_questions(f"the passage at {result.place}")
        for text, start, _ in result.answers or ():
            self._sheets_with_answers.add(_sheet_of(result))
            if start is not None and (text is None or not context.startswith(text, start)):
                self._has_doubtful_offsets = True
        self._results.append(result, characters)

    def __iter__(self) -> Iterator[Checked | Problem]:
        records = (result for result in self._results if isinstance(result, Record))
        repairer = Repairer(records if self._has_doubtful_offsets else (), self._locate_by_question)
        unusable = 0
        for result in self._results:
            try:
                outcome = result if isinstance(result, Problem) else self._check(result, repairer)
            except BadRecordError as error:
                outcome = Problem(result.place, result.id, str(error), _as_json(result))  # type: ignore[arg-type]
            unusable = unusable + 1 if isinstance(outcome, Problem) else 0
            if unusable > limits.MAX_UNUSABLE_RECORDS:
                raise limits.too_many_empty(limits.MAX_UNUSABLE_RECORDS, "unusable records")
            yield outcome

    def _check(self, record: Record, repairer: Repairer) -> Checked:
        if record.context is not self._sound_context:
            _check_unicode(record.context)
            self._sound_context = record.context
        _check_unicode(
            "".join((record.question, record.id, record.title, *record.aliases, *(record.lineage or ())))
        )
        answers = record.answers
        if answers and record.unanswerable:
            if any(answer.text or answer.start for answer in answers):
                raise BadRecordError("it is marked unanswerable but has an answer; remove one of the two")
            answers = []
        if answers:
            return Checked(record, [repairer.locate(record, answer) for answer in answers], True)
        return Checked(record, [], self._is_labelled_without_answers(record))

    def _is_labelled_without_answers(self, record: Record) -> bool:
        if record.aliases:
            raise BadRecordError("it has aliases but no answer in the passage")
        if record.unanswerable:
            return True
        if record.labelled is not None:
            return record.labelled
        has_answers = _sheet_of(record) in self._sheets_with_answers
        if has_answers and record.unanswerable is False:
            raise BadRecordError("it is marked answerable but has no answer; add one, or set is_impossible")
        if has_answers and record.answers is None:
            raise BadRecordError(
                "it has no answers field, though other records do; give it an empty one if it is unanswerable"
            )
        return has_answers


def _sheet_of(record: Record) -> str:
    """Each sheet of a workbook counts as a file of its own: one may be finished, and another still to do."""
    return record.place.rpartition(", row ")[0] if record.place.startswith("sheet ") else ""


def _check_unicode(text: str) -> None:
    """JSON can spell half of an emoji, which a tool that cuts text by UTF-16 units leaves behind."""
    if text.isascii():
        return
    try:
        text.encode()
    except UnicodeEncodeError as error:
        around = quoted(text[max(0, error.start - 20) : error.end])
        raise BadRecordError(f"its text holds half of a UTF-16 pair, at the end of {around}") from None


def _as_json(record: Record) -> str:
    fields = {name: getattr(record, name) for name in ("id", "title", "context", "question")}
    answers = [{"text": answer.text, "answer_start": answer.start} for answer in record.answers or ()]
    return to_json(record.place, fields | {"answers": answers, "meta": record.meta})
