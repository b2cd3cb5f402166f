"""Find the span of an answer whose offset is wrong or missing, where the evidence points to one place."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from augment.base.terminal import quoted
from augment.reading.answers import YES_OR_NO
from augment.reading.cells import MISSING_WORDS
from augment.reading.checks.counting import COUNTINGS
from augment.reading.checks.overlap import best_occurrence
from augment.reading.records import Answer, BadRecordError, Record

NEARBY = 3
_MOST_OCCURRENCES = 10_000
# Between two digits or letters of the Latin, Greek or Cyrillic alphabets.
_WITHIN_A_WORD = re.compile(r"(?<=[^\W\u0530-\U0010ffff])(?=[^\W\u0530-\U0010ffff])")


class Span(NamedTuple):
    text: str
    start: int
    repair: str | None = None


def fits(context: str, answer: Answer) -> bool:
    text, start, _ = answer
    return text is not None and start is not None and context.startswith(text, start)


class Repairer:
    """Locates the answers of one file, having seen which way of counting explains most of them."""

    def __init__(self, records: Iterable[Record], locate_by_question: bool) -> None:
        self._locate_by_question = locate_by_question
        mends: Counter[str] = Counter()
        agrees: Counter[str] = Counter()
        fitting = 0
        ends_short: Counter[bool] = Counter()
        for record in records:
            for answer in record.answers or ():
                if answer.text is None and answer.end:
                    ends_short[_is_last_letter(record.context, answer.end)] += 1
                fits_as_given = fits(record.context, answer)
                fitting += fits_as_given
                for counting in COUNTINGS:
                    if _recounted(record.context, answer, counting):
                        (agrees if fits_as_given else mends)[counting] += 1
        self._ends_are_inclusive = ends_short[True] > max(1, ends_short[False])
        self._rank = {counting: (mends[counting], agrees[counting]) for counting in COUNTINGS}
        # These explain the file better than its face value does, so an offset that fits may do so by chance.
        self._prevailing = [counting for counting in COUNTINGS if sum(self._rank[counting]) > fitting]

    def locate(self, record: Record, answer: Answer) -> Span:
        context, (text, start, end) = record.context, answer
        if text is None and self._ends_are_inclusive:
            raise BadRecordError(
                "most of the file's spans stop one letter before a word's end, so their ends seem inclusive; "
                "add 1 to each, or name the answer's text with --column answer=NAME"
            )
        if text is None:
            return _from_offsets(context, start, end)
        if start is not None:
            if fits(context, answer):
                moved = self._prevailing and self._by_counting(context, answer, self._prevailing)
                return moved if moved and (moved.start, moved.text) != (start, text) else Span(text, start)
            span = (
                self._by_counting(context, answer, COUNTINGS)
                or _nearby(context, text, start)
                or _respelled(context, text, start)
            )
            if span:
                return span
            if end is not None and 0 < start < end <= len(context):
                spanned = quoted(context[start:end])
                raise BadRecordError(f"the answer {quoted(text)} is not what its offsets span: {spanned}")
        return self._by_search(record, text, start)

    def _by_counting(self, context: str, answer: Answer, countings: Iterable[str]) -> Span | None:
        found = [span for counting in countings for span in _recounted(context, answer, counting)]
        if not found:
            return None
        best = max(self._rank[span.repair or ""] for span in found)
        found = [span for span in found if self._rank[span.repair or ""] == best]
        if rival := next((span for span in found if span.start != found[0].start), None):
            raise BadRecordError(
                f"the answer {quoted(answer.text)} is ambiguous: it is at {found[0].start} if its offset "
                f"was {found[0].repair}, and at {rival.start} if it was {rival.repair}"
            )
        return found[0]

    def _by_search(self, record: Record, text: str, start: int | None) -> Span:
        context, answer = record.context, f"the answer {quoted(text)}"
        if text not in context:
            text = text.strip()
        places = list(islice(_occurrences(context, text), _MOST_OCCURRENCES))
        is_yes_or_no = text.strip(" .").lower() in ("yes", "no")
        # "No" and "NA" can be found in many a passage, in "North" and "DNA" if nowhere else.
        if is_yes_or_no or text.lower() in MISSING_WORDS:
            places = [match.start() for match in re.finditer(rf"(?<!\w){re.escape(text)}(?!\w)", context)]
        if is_yes_or_no and not (places and (start or self._locate_by_question)):
            raise BadRecordError(YES_OR_NO)
        if not places:
            raise BadRecordError(f"{answer} is not in the passage")
        if start:
            raise BadRecordError(
                f"{answer} is not at its offset {quoted(start)[1:-1]}, where the passage has "
                f"{quoted(context[start : start + len(text)])}; it occurs at {_listed(places)}"
            )
        if len(places) == 1:
            edges = (places[0], places[0] + len(text))
            inside = any(_WITHIN_A_WORD.match(context, edge) for edge in edges)
            return Span(text, places[0], "only occurrence" + ", inside a word" * inside)
        if not self._locate_by_question:
            raise BadRecordError(
                f"{answer} is ambiguous: it has no usable offset and occurs at {_listed(places)}; "
                "give the offset, or let --locate-by-question choose"
            )
        return Span(text, best_occurrence(context, record.question, text, places), "chosen by the question")


def _recounted(context: str, answer: Answer, counting: str) -> list[Span]:
    text, start, _ = answer
    if text is None or start is None:
        return []
    spellings = [text]
    if "\n" in text and "line ends" in counting:
        with_lf = text.replace("\r\n", "\n")
        spellings += [with_lf, with_lf.replace("\n", "\r\n")]
    return [
        Span(spelling, place, counting)
        for place in COUNTINGS[counting](context, start)
        for spelling in spellings
        if context.startswith(spelling, place)
    ]


def _is_last_letter(context: str, place: int) -> bool:
    return bool(_WITHIN_A_WORD.match(context, place)) and not _WITHIN_A_WORD.match(context, place + 1)


def _from_offsets(context: str, start: int | None, end: int | None) -> Span:
    if start is None or end is None:
        raise BadRecordError(
            f"the answer is blank but has the offset {quoted(start)[1:-1]}; "
            "fill in the answer, or blank the offset too if there is none"
        )
    text = context[start:end]
    if end > len(context) or not text.strip():
        span = quoted(f"{start} to {end}")[1:-1]
        raise BadRecordError(f"the span {span} is empty or runs past the passage's {len(context)} characters")
    return Span(text, start)


def _respelled(context: str, text: str, start: int) -> Span | None:
    """The offset is right, and the text differs only in its spaces or in how its accents are composed."""
    if context[start : start + 1].isspace() or start >= len(context):
        return None
    wanted = _bare(text)
    length = 0
    for stop, character in enumerate(context[start : start + 2 * len(text) + 16], start + 1):
        length += len(_bare(character))
        if length >= len(wanted):
            found = context[start:stop]
            return Span(found, start, "text respaced to match") if _bare(found) == wanted else None
    return None


def _bare(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", text).split())


def _nearby(context: str, text: str, start: int) -> Span | None:
    places = [
        place
        for place in range(max(0, start - NEARBY), start + NEARBY + 1)
        if context.startswith(text, place)
    ]
    return Span(text, places[0], f"within {NEARBY} characters") if len(places) == 1 else None


def _occurrences(context: str, text: str) -> Iterator[int]:
    place = context.find(text)
    while place >= 0:
        yield place
        place = context.find(text, place + 1)


def _listed(places: list[int]) -> str:
    return ", ".join(map(str, places[:4])) + (" and elsewhere" if len(places) > 4 else "")
