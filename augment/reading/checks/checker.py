"""Take in all of one file's records, learn what the file as a whole shows, and then check each question."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from augment.base.arrays import to_numpy
from augment.reading import limits
from augment.reading.checks import plausibility
from augment.reading.checks.notes import CONTRADICTED, Notes
from augment.reading.checks.plausibility import sheet_of
from augment.reading.checks.question import QuestionChecker, as_problem
from augment.reading.checks.repairs import Repairer
from augment.reading.checks.repeats import Result, with_repeats
from augment.reading.checks.sound_part import Finding, SoundPart
from augment.reading.checks.verdicts import MARKER_ENDINGS, QUAC_MARKER, interpreted, strip_end_marker
from augment.reading.columns import role_named
from augment.reading.options import ReadOptions
from augment.reading.passage_files import LONGEST_NAME
from augment.reading.records import BLANK, BadRecordError, Checked, Problem, Record, pack, unpack
from augment.reading.spool import Spool
from augment.reading.store import Store

_SEVERAL_QUESTIONS = "it holds several questions and as many answers; give each question a row of its own"
_FIRST_RECORDS = 100
_SAMPLED_RECORDS = 500


class FileChecker:
    """Takes a whole file before it judges a record, since what a blank or an offset means depends on it."""

    def __init__(self, options: ReadOptions, text_of: Callable[[str], str], store: Store) -> None:
        self._options, self._text_of, self._store = options, text_of, store
        self._results: Spool[Result] = Spool(_pack, _unpack)
        self._first_records: list[Record] = []
        # These hold, for each result, hashes of its passage and question and of its id, and whether it fits.
        self._questions, self._ids, self.fit = array("q"), array("q"), bytearray()
        self._sheets_with_answers: set[str] = set()
        self._has_doubtful_offsets = self._has_blanks = self._is_quac = False
        self._last_context = ""
        self._passage_characters = 0
        self.notes = Notes()
        # This holds while every record is an original question that has no answers, or exact ones.
        self.is_sound = True

    def add(self, result: Record | Problem) -> None:
        if isinstance(result, Problem):
            self._questions.append(len(self.fit))
            self._ids.append(0)
            self.fit.append(False)
            self._results.append(result, len(result.record))
            self.is_sound = False
            return
        record, question = result, result.question.strip()
        if not record.lineage:
            try:
                self._tidy(record)
            except BadRecordError as error:
                self.add(as_problem(record, str(error)))
                return

        context, answers = record.context, record.answers or ()
        characters = len(question) + len(record.title) + len(record.meta)
        if context == self._last_context:
            record.context = context = self._last_context  # All of a passage's questions share one copy.
        else:
            if len(context) > limits.MAX_RECORD_CHARACTERS:
                raise limits.record_too_large(record.place)
            self._last_context, self._passage_characters = context, 0
            characters += len(context)
        # An answer that is given by its offsets alone can be as long as the passage.
        self._passage_characters += characters + len(context) * (len(answers) or 1)
        if self._passage_characters > limits.MAX_PASSAGE_TIMES_QUESTIONS:
            raise limits.too_many_questions(f"the passage at {record.place}")

        fit = (
            not (record.unanswerable or record.annotators)
            if answers
            else bool(record.unanswerable and not record.aliases)
        )
        for text, start, _, _ in answers:
            if start is None or text is None or not context.startswith(text, start):
                self._interpret(record)
                fit = False
                break
        if answers and (fit or record.answers != [BLANK]):
            self._sheets_with_answers.add(sheet_of(record))
        # A corpus's rows are never merged, so each gets a number of its own in place of a hash.
        self._questions.append(len(self.fit) if record.lineage else hash((context, question, record.domain)))
        self._ids.append(0 if record.lineage else hash(record.id))
        self.fit.append(fit)
        self._results.append(record, characters)
        if record.lineage or (answers and not fit):
            self.is_sound = False

    def add_part(self, found: Finding) -> bool:
        """Take a sound part, unless the file's first records are still due. Return whether it was taken."""
        if len(self._first_records) < _FIRST_RECORDS:
            return False
        # Each process hashes text in its own way, so the one that checked the part could not do this.
        contexts, (questions, domains, ids) = found.chunk["context"].dictionary.to_pylist(), found.names
        by_row = map(contexts.__getitem__, to_numpy(found.chunk["context"].indices).tolist())
        self._questions.extend(map(hash, zip(by_row, questions, domains, strict=True)))
        self._ids.extend(map(hash, ids))
        self.fit += found.rows.fit
        self._sheets_with_answers.add("")
        self._results.append(
            SoundPart(self._store.hold(found.chunk, contexts), found.rows), len(found.rows.packed)
        )
        return True

    def _tidy(self, record: Record) -> None:
        """Make sure that the passage is the text that was annotated."""
        if len(record.context) < LONGEST_NAME:
            record.context = self._text_of(record.context)
        if record.context.endswith(MARKER_ENDINGS):
            strip_end_marker(record)
        if len(self._first_records) < _FIRST_RECORDS:
            self._first_records.append(record)

    def _interpret(self, record: Record) -> None:
        context, answers = record.context, []
        for answer in record.answers or ():
            fits = answer.text and answer.start is not None and context.startswith(answer.text, answer.start)
            parts = [answer] if fits else interpreted(context, answer)
            if len(parts) > 1 and record.question.count("?") == len(parts):
                parts = [answer._replace(fault=_SEVERAL_QUESTIONS)]
            answers += parts
            self._has_doubtful_offsets |= answer.start is not None and not fits
            self._is_quac |= answer.text == QUAC_MARKER
        record.answers = [answer for answer in answers if answer != BLANK] or [BLANK]
        self._has_blanks |= record.answers == [BLANK]

    def __iter__(self) -> Iterator[Checked | Problem | SoundPart]:
        repairer = self._survey()
        checker = QuestionChecker(
            repairer, self._options.blank_answers, self._sheets_with_answers, self._is_quac, self.notes
        )
        questions = np.frombuffer(self._questions, np.int64)
        answered, unanswerable = np.zeros((2, len(questions)), bool)
        identities, unusable = questions ^ np.frombuffer(self._ids, np.int64), 0
        # Where the file counts its offsets in another way, even those that fit have to be looked at.
        is_miscounted = bool(repairer.prevailing)
        for number, result, later in with_repeats(
            lambda rows: self._numbered(rows | is_miscounted), identities
        ):
            if isinstance(result, SoundPart):
                answered[number : number + len(result)] = result.rows.has_answer
                unanswerable[number : number + len(result)] = result.rows.labelled & ~result.rows.has_answer
                unusable = 0
                yield result
                continue
            if isinstance(result, Problem):
                outcomes: Sequence[Checked | Problem] = (result,)
            else:
                outcomes = checker.check(result, later, self.fit[number] and not is_miscounted)
            for outcome in outcomes:
                if isinstance(outcome, Checked):
                    (answered if outcome.answers else unanswerable)[number], unusable = outcome.labelled, 0
                elif (unusable := unusable + 1) > limits.MAX_UNUSABLE_RECORDS:
                    raise limits.too_many_empty(limits.MAX_UNUSABLE_RECORDS, "unusable records")
                yield outcome
        if unanswerable.any():
            self._note_contradictions(questions, answered, unanswerable)

    def _numbered(self, wanted: np.ndarray) -> Iterator[tuple[int, Result]]:
        """Give each result after its number. A part comes whole, unless it holds a `wanted` record."""
        number = 0
        for result in self._results:
            size = len(result) if isinstance(result, SoundPart) else 1
            if isinstance(result, SoundPart) and wanted[number : number + size].any():
                yield from enumerate(result.records(self._store), number)
            else:
                yield number, result
            number += size

    def _survey(self) -> Repairer:
        """Judge the file as a whole, and learn how it counts its offsets."""
        options = self._options
        plausibility.check_not_numbered(self._first_records)
        plausibility.check_not_tags(self._first_records)
        if "answer" not in map(role_named, options.columns):
            plausibility.check_no_answers_in_meta(
                self._first_records, has_answers=bool(self._sheets_with_answers)
            )
        if self._has_blanks and self._sheets_with_answers and not options.blank_answers:
            plausibility.check_finished(self._records())
        step = 1 + len(self.fit) // _SAMPLED_RECORDS
        sample = islice(self._records(), 0, None if self._has_doubtful_offsets else 0, step)
        return Repairer(list(sample), options)

    def _records(self) -> Iterator[Record]:
        results = self._numbered(np.ones(len(self.fit), bool))
        return (result for _, result in results if isinstance(result, Record) and not result.lineage)

    def _note_contradictions(
        self, questions: np.ndarray, answered: np.ndarray, unanswerable: np.ndarray
    ) -> None:
        with_answers, numbers = np.sort(questions[answered]), np.flatnonzero(unanswerable)
        sides = [np.searchsorted(with_answers, questions[numbers], side) for side in ("left", "right")]
        if len(numbers := numbers[sides[0] < sides[1]]):
            results = self._numbered(np.arange(len(questions)) == numbers[0])
            first = next(result for number, result in results if number == numbers[0])
            if isinstance(first, Record):
                self.notes.add(CONTRADICTED, first, len(numbers))


def _pack(result: Result) -> Any:
    return result if isinstance(result, SoundPart) else pack(result)


def _unpack(packed: Any) -> Result:
    return packed if isinstance(packed, SoundPart) else unpack(packed)
