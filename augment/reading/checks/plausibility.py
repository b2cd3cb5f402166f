"""Refuse a file whose records could each be right, but which as a whole shows that it is being misread."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from augment.base.terminal import counted, quoted
from augment.reading.columns import LOOKS_LIKE_ANSWERS
from augment.reading.records import BLANK, Record, UnreadableFileError, at
from augment.reading.spelling import cuts_a_word, normal, occurrences, whole_words

_NUMBER = re.compile(r"[Qq#]?[ _-]?\d+(\.\d*)?")
_VERDICTS = ("accept", "reject", "ignore")
_NAMED_LIKE_A_START = re.compile(r"start|begin|offset|indices|^from$", re.I)
_POSITION = re.compile(r"[\[(]*(\d{1,6})(\.0)?([,:] ?\d[\d ,:()\[\]]*|[)\]]*)")
_TAGS = re.compile(r"[a-zA-Z\d][.)]?|([OBIES](-\w+)?[\s,]*+)++")
# A column with no header counts, since people type a second answer into the next free cell.
_NAMED_LIKE_GOLD = re.compile(
    rf"{LOOKS_LIKE_ANSWERS.pattern}|annotat|rater|labell?er|correct|select|accept|alternat|variant"
    r"|^column \(\d+\)$|^Unnamed: ",
    re.I,
)
# Fields that are known to quote the passage without being gold answers.
_NOT_GOLD = re.compile(
    r"plausible|imported|orig|predict|model|suggest|wrong|incorrect|distract|sentence|long|evidence|alias"
    r"|answer_fields|other_|passages|ctxs|token|type|categ|entit|option|choice|candidate|keyword|title"
    r"|topic|section|heading|product|author",
    re.I,
)
# Fewer blanks than this on one passage are its unanswerable questions, which people tend to list last.
_UNFINISHED_PASSAGE = 6


def check_not_numbered(sample: Sequence[Record]) -> None:
    """One question may be a number, such as an error code. Where most are, they number rows or labels."""
    numbered = [record for record in sample if _NUMBER.fullmatch(record.question.strip())]
    if numbered and 2 * len(numbered) >= len(sample):
        raise UnreadableFileError(
            f"the question {quoted(numbered[0].question)}{at(numbered[0])} is only a number, as most of "
            "them are, such as a row's or a label's. Name the column of questions with "
            "--column question=NAME, or export the labels by their names."
        )


def check_not_tags(sample: Sequence[Record]) -> None:
    """A letter or a digit is in most passages somewhere, so searching for one proves nothing."""
    typed = [
        (record, answer.text)
        for record in sample
        for answer in record.answers or ()
        if answer.text and not answer.start
    ]
    tags = [
        (record, text)
        for record, text in typed
        if text in _VERDICTS or (_TAGS.fullmatch(text) and not _is_word(record, text))
    ]
    if len(tags) > max(1, len(typed) / 2):
        record, text = tags[0]
        raise UnreadableFileError(
            f"most of its answers are single letters or tags, such as {quoted(text)}{at(record)}. "
            "They look like BIO tags, classes or choices, not like words of the passage. Name the "
            "column of answer texts with --column answer=NAME, or none with --column answer=."
        )


def _is_word(record: Record, text: str) -> bool:
    """Whether the passage has it as a word, and it is not one of a list with a tag for every word."""
    context = record.context
    if len(record.answers or ()) > 2 and any(answer.text == "O" for answer in record.answers or ()):
        return False
    return any(not cuts_a_word(context, place, place + len(text)) for place in occurrences(context, text))


def check_no_answers_in_meta(sample: Sequence[Record], *, has_answers: bool) -> None:
    """A field that keeps quoting the passage, in other words for each question, is a column of answers.

    Beside real answers it must also be named like them, and disagree with them.
    """
    has_answers |= any(record.unanswerable or record.labelled is not None for record in sample)
    fields: dict[str, list[tuple[Record, str]]] = defaultdict(list)
    for record in sample:
        meta = json.loads(record.meta) if record.meta != "{}" else {}
        if not has_answers:
            _check_no_positions(record, meta)
        for path, text in _texts("", meta):
            if not _NOT_GOLD.search(path) and (
                not has_answers or ("." not in path and _NAMED_LIKE_GOLD.search(path))
            ):
                fields[path].append((record, text))
    suspects = [path for path, values in fields.items() if _holds_answers(values)]
    if suspects:
        raise UnreadableFileError(
            f"{' and '.join(map(quoted, suspects[:5]))} may hold answers, being words of the passage. "
            "Say which column counts with --column answer=NAME, or that none does with --column answer=. "
            'To keep several, call them "answer 1", "answer 2" and so on.'
        )


def _check_no_positions(record: Record, meta: dict[str, Any]) -> None:
    """Answers may also be marked by where they start, or by a BIO tag for each word."""
    for name, value in meta.items():
        position = _NAMED_LIKE_A_START.search(name) and _POSITION.fullmatch(str(value))
        if position and int(position[1]) < len(record.context):
            raise UnreadableFileError(
                f"there is no answer column, but {quoted(name)} may hold answers' positions. Name them with "
                "--column answer_start=NAME --column answer_end=NAME, and add --offsets words or "
                "words-inclusive if they count words; or say that there are none with --column answer=."
            )
        tags = re.sub(r"[\[\]'\",]", " ", str(value)).split()
        if len(tags) > 2 and "O" in tags and _TAGS.fullmatch(" ".join(tags)):
            raise UnreadableFileError(
                f"there is no answer column, but {quoted(name)} holds BIO tags, which are not read. Add a "
                "column of answer texts, or read the questions without answers with --column answer=."
            )


def _texts(path: str, value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str) and value.strip():
        yield path, value
    elif isinstance(value, dict) and depth < 4:
        for name, each in value.items():
            yield from _texts(f"{path}.{name}" if path else name, each, depth + 1)
    elif isinstance(value, list) and depth < 4:
        for each in value[:3]:
            yield from _texts(path, each, depth + 1)


def _holds_answers(values: list[tuple[Record, str]]) -> bool:
    quotes = [
        (record, text)
        for record, text in values
        if len(text) < len(record.context)
        and text not in record.question
        and whole_words(record.context, text)
    ]
    if 2 * len(quotes) <= len(values):
        return False
    # A topic or a product's name is in the passage too, but stays the same for all of its questions.
    questions = {(record.context, record.question) for record, _ in quotes}
    passages = {record.context for record, _ in quotes}
    if len(questions) > len(passages) == len({(record.context, text) for record, text in quotes}):
        return False
    return any(
        all(
            answer.text is not None and normal(answer.text) != normal(text) for answer in record.answers or ()
        )
        for record, text in quotes
    )


def check_finished(records: Iterable[Record]) -> None:
    """Blank answers that fill the end of a sheet are likely work still to do."""
    for _, own in groupby(records, sheet_of):
        rows = answered = run = longest_earlier = 0
        first, has_several_passages = None, False
        for record in own:
            rows += 1
            if record.answers == [BLANK] and not record.unanswerable and record.labelled is None:
                first = first or record
                run, has_several_passages = run + 1, has_several_passages or record.context != first.context
            else:
                answered += bool(record.answers)
                longest_earlier = max(longest_earlier, run)
                run, first, has_several_passages = 0, None, False
        is_long = run >= 3 and run > 2 * longest_earlier and run >= min(10, rows / 4)
        if first and answered and is_long and (has_several_passages or run >= _UNFINISHED_PASSAGE):
            raise UnreadableFileError(
                f"its answers stop at {first.place}, and the last {counted(run, 'question')} have none. If "
                "those are unanswerable, add --blank-answers unanswerable. If they are still to be done, add "
                "--blank-answers unlabelled."
            )


def sheet_of(record: Record) -> str:
    """Each sheet of a workbook counts as a file of its own: one may be finished, and another still to do."""
    return record.place.rpartition(", row ")[0] if record.place.startswith("sheet ") else ""
