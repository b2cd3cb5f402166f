"""Make one question of the rows that annotate it: count their votes, and locate their answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from augment.base.terminal import quoted
from augment.reading.checks import notes
from augment.reading.checks.notes import EXCEL_CELL_UNITS, Notes
from augment.reading.checks.plausibility import sheet_of
from augment.reading.checks.repairs import Repairer
from augment.reading.checks.repeats import merged
from augment.reading.checks.verdicts import is_answerable
from augment.reading.layouts.rows import to_json
from augment.reading.records import BLANK, NO_ANSWER, Answer, BadRecordError, Checked, Problem, Record

_MAY_BE_CUT = f"; the passage has {EXCEL_CELL_UNITS:,} characters, so Excel has likely cut off its end"


@dataclass
class QuestionChecker:
    """Holds what is known of the whole file."""

    repairer: Repairer
    blank_answers: str | None
    sheets_with_answers: set[str]
    is_quac: bool
    notes: Notes
    _sound_context: str = ""

    def check(self, first: Record, later: Sequence[Record], fit: int) -> Sequence[Checked | Problem]:
        """The question that these rows make, if any, and a problem for each row that has something wrong.

        `fit` says that the first row is right as it stands: marked unanswerable, or with exact answers.
        """
        try:
            if first.context is not self._sound_context:
                _check_unicode(first.context)
                self._sound_context = first.context
            _check_unicode(f"{first.question}{first.id}{first.title}{first.domain}")
            if first.aliases or first.lineage or later:
                aliases = (alias for record in (first, *later) for alias in record.aliases)
                _check_unicode("".join((*aliases, *(first.lineage or ()))))
        except BadRecordError as error:
            return [as_problem(record, str(error)) for record in (first, *later)]
        if len(first.context) > EXCEL_CELL_UNITS // 2 and not first.lineage and _is_cut(first.context):
            self.notes.add(notes.CUT, first)
        if fit and not later:
            return (Checked(first, first.answers or [], True),)

        problems, verdicts = [], []
        for record in (first, *later):
            try:
                verdicts.append((record, self._has_answer(record)))
            except BadRecordError as error:
                problems.append(as_problem(record, str(error)))
        if not verdicts:
            return problems
        question = merged([record for record, _ in verdicts]) if later else first
        found = [record for record, verdict in verdicts if verdict]
        absent = sum(verdict is False for _, verdict in verdicts)
        if later:
            self.notes.add(notes.MERGED, first)
        if found and absent:
            self.notes.add(notes.OUTVOTED, first)
        if not found or not is_answerable(len(found), absent, is_quac=self.is_quac):
            question.aliases = []
            return [*problems, Checked(question, [], absent > 0)]
        return [
            *problems,
            *_located(question, found, self.repairer, is_pooled=bool(later or first.annotators)),
        ]

    def _has_answer(self, record: Record) -> bool | None:
        """One row's verdict on whether the passage answers the question, or None where it gives none."""
        answers = [] if record.answers == [BLANK] else record.answers or []
        absent = answers.count(NO_ANSWER)
        # One person who gives an answer and writes "N/A" under "answer 2" has only no second answer.
        if absent and (record.annotators != 1 or answers[0] == NO_ANSWER):
            found = (record.annotators if record.annotators > 1 else len(answers)) - absent
            if absent < len(answers):
                self.notes.add(notes.OUTVOTED, record)
            elif record.retrieved and "missed_answers" in record.meta:
                self.notes.add(notes.MISSED, record)
            if absent == len(answers) or not is_answerable(found, absent, is_quac=self.is_quac):
                return False
        if answers and not record.unanswerable:
            return True
        if any(answer.text or answer.start or answer.fault for answer in answers):
            raise BadRecordError("it is marked unanswerable but has an answer; remove one of the two")
        if record.aliases:
            raise BadRecordError("it has aliases but no answer in the passage")
        return False if self._is_labelled_without_answers(record) else None

    def _is_labelled_without_answers(self, record: Record) -> bool:
        if record.unanswerable:
            return True
        if record.labelled is not None:
            return record.labelled
        meaning = self.blank_answers
        if meaning == "unlabelled" or (
            meaning and record.answers is not None and record.unanswerable is None
        ):
            return meaning == "unanswerable"
        has_answers = sheet_of(record) in self.sheets_with_answers
        if has_answers and record.unanswerable is False:
            raise BadRecordError("it is marked answerable but has no answer; add one, or set is_impossible")
        if has_answers and record.answers is None:
            raise BadRecordError(
                "it has no answers field, though other records do; give it an empty one if it is unanswerable"
            )
        return has_answers


def _located(
    question: Record, rows: list[Record], repairer: Repairer, *, is_pooled: bool
) -> list[Checked | Problem]:
    answers, repairs, faults = [], [], []
    for row in rows:
        own_faults = []
        for given in row.answers or ():
            if given == NO_ANSWER:
                continue
            try:
                found = repairer.locate(row, given)
            except BadRecordError as error:
                own_faults.append(str(error) + _MAY_BE_CUT * _is_cut(row.context))
                continue
            answer = Answer(found.text, found.start)
            # SQuAD lists an answer once for each annotator who gave it, and keeps that form.
            if not (is_pooled and answer in answers):
                answers.append(answer)
                repairs += [(row.place, given, found)] if found.repair else []
        faults += [(row, own_faults[0])] if own_faults else []
    if not answers:
        return [as_problem(row, fault) for row, fault in faults]
    problems = [
        as_problem(row, f"{fault} (the question's other answers are sound, and are kept by --skip-invalid)")
        for row, fault in faults
    ]
    return [*problems, Checked(question, answers, True, repairs)]


def _is_cut(context: str) -> bool:
    """Excel counts UTF-16 units, and the libraries that write workbooks count characters."""
    if len(context) >= EXCEL_CELL_UNITS:
        return len(context) == EXCEL_CELL_UNITS
    return len(context.encode("utf-16-le")) == 2 * EXCEL_CELL_UNITS


def _check_unicode(text: str) -> None:
    """JSON can spell half of an emoji, which a tool that cuts text by UTF-16 units leaves behind."""
    if text.isascii():
        return
    try:
        text.encode()
    except UnicodeEncodeError as error:
        around = quoted(text[max(0, error.start - 20) : error.end])
        raise BadRecordError(f"its text holds half of a UTF-16 pair, at the end of {around}") from None


def as_problem(record: Record, reason: str) -> Problem:
    fields = {name: getattr(record, name) for name in ("id", "title", "context", "question")}
    answers = [{"text": answer.text, "answer_start": answer.start} for answer in record.answers or ()]
    content = to_json(record.place, fields | {"answers": answers, "meta": record.meta})
    return Problem(record.place, record.id, reason, content)
