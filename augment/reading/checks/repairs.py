"""Find the span of an answer whose offset or spelling is wrong, where the evidence points to one place."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby, islice

from augment.base.terminal import quoted
from augment.reading.answers import YES_OR_NO
from augment.reading.cells import MISSING_WORDS
from augment.reading.checks.counting import COUNTINGS, Counting
from augment.reading.checks.overlap import best_occurrence
from augment.reading.checks.ranges import RangeReader
from augment.reading.options import ReadOptions
from augment.reading.records import Answer, BadRecordError, Located, Record
from augment.reading.spelling import (
    MOST_OCCURRENCES,
    cuts_a_word,
    describe_nearest,
    difference,
    find_retyped,
    is_part_of_another,
    occurrences,
    whole_words,
)

NEARBY = 3
_RETYPED = "text respelled to match"

# Tells where the answer ends if it starts at a given place, and None if it does not start there.
Matcher = Callable[[int], int | None]


class Repairer:
    """Locates the answers of one file, having seen which way of counting explains most of a sample."""

    def __init__(self, sample: Sequence[Record], options: ReadOptions) -> None:
        self._locate_by_question = options.locate_by_question
        self._ranges = RangeReader(sample, options.offsets)
        given = [
            (record.context, text, start)
            for record in sample
            for text, start, _, _ in record.answers or ()
            if text and start is not None
        ]
        fitting = [each for each in given if each[0].startswith(*each[1:])]
        mends = _explained([each for each in given if not each[0].startswith(*each[1:])], COUNTINGS)
        agrees = _explained(fitting, list(mends))
        # These explain the file better than its face value does, so an offset that fits may do so by chance.
        prevailing = [each for each in COUNTINGS if mends[each] + agrees[each] > len(fitting)]

        def rank(counting: Counting) -> tuple[int, int, int]:
            return -mends[counting], -agrees[counting], counting.strangeness

        # With so many ways to count, a strange one would often fit one answer by chance.
        credible = [each for each in COUNTINGS if each.strangeness == 1 or each in prevailing]
        self._ranked = [list(equals) for _, equals in groupby(sorted(credible, key=rank), rank)]
        self.prevailing = [list(equals) for _, equals in groupby(sorted(prevailing, key=rank), rank)][:1]

    def locate(self, record: Record, answer: Answer) -> Located:
        context, (text, start, _, fault) = record.context, answer
        if fault:
            raise BadRecordError(fault)
        if text is None:
            return self._ranges.locate(record, answer)
        if start is None:
            return self._by_search(record, text, answer)
        exact = partial(_exact_end, context, text)
        if context.startswith(text, start):
            moved = not record.lineage and _by_counting(context, text, start, exact, self.prevailing)
            return moved if moved and moved.start != start else Located(text, start)
        if found := _by_counting(context, text, start, exact, self._ranked) or _nearby(context, start, exact):
            return found
        retyped = find_retyped(context, text)
        # An offset of 0 may be a placeholder, so there the match must be a whole word.
        if start in retyped and (start or not cuts_a_word(context, start, retyped[start])):
            return Located(context[start : retyped[start]], start, _RETYPED)
        whole = whole_words(context, text).get
        found = _by_counting(context, text, start, whole, self._ranked) or _nearby(context, start, whole)
        return found or self._by_search(record, text, answer)

    def _by_search(self, record: Record, text: str, given: Answer) -> Located:
        context, answer, (_, start, end, _) = record.context, f"the answer {quoted(text)}", given
        may_choose = self._locate_by_question or record.retrieved
        text = text if text in context else text.strip()
        spans = {place: place + len(text) for place in islice(occurrences(context, text), MOST_OCCURRENCES)}
        whole = {place: after for place, after in spans.items() if not cuts_a_word(context, place, after)}
        is_yes_or_no = text.strip(" .").lower() in ("yes", "no")
        # "No", "NA" and "B" can be found in many a passage, in "North", "DNA" and "Bob" if nowhere else.
        if is_yes_or_no or text.lower() in MISSING_WORDS or (len(text) == 1 and text.isalpha()) or start:
            spans = whole
        if not whole:
            spans = whole_words(context, text) or spans
        if is_yes_or_no and not (spans and may_choose):
            raise BadRecordError(YES_OR_NO)

        if start and end and end - start != len(text) and _spans_whole_words(context, start, end):
            spanned = context[start:end]
            raise BadRecordError(
                f"{answer} is not what its offsets span: {quoted(spanned)}{difference(spanned, text)}"
            )
        if not spans:
            raise BadRecordError(f"{answer} is not in the passage{describe_nearest(context, text)}")
        places = list(spans)
        is_guess = len(places) > 1 and self._locate_by_question
        if not is_guess and all(is_part_of_another(context, *span) for span in spans.items()):
            around = context[max(0, places[0] - 15) : spans[places[0]] + 15]
            raise BadRecordError(
                f"{answer} occurs only inside another word or number, in {quoted(around, 120)}; "
                "correct it, or give its offset if that piece is meant"
            )
        if len(places) == 1:
            place = places[0]
            kind = "only occurrence" + ", inside a word" * cuts_a_word(context, place, spans[place])
            kind += ", far from its offset" * bool(start)
        elif start:
            raise BadRecordError(
                f"{answer} is not at its offset {quoted(start)[1:-1]}, where the passage has "
                f"{quoted(context[start : start + len(text)])}; it occurs at {_listed(places)}"
            )
        elif may_choose:
            place, kind = best_occurrence(context, record.question, text, places), "chosen by the question"
        else:
            raise BadRecordError(
                f"{answer} is ambiguous: it has no usable offset and occurs at {_listed(places)}; "
                "give the offset, or let --locate-by-question choose"
            )
        found = context[place : spans[place]]
        return Located(found, place, kind if found == text else f"{kind}, {_RETYPED}")


def _explained(answers: Iterable[tuple[str, str, int]], countings: Sequence[Counting]) -> Counter[Counting]:
    """How many of the answers each way of counting puts at their text."""
    counts: Counter[Counting] = Counter()
    for context, text, start in answers:
        matcher = partial(_exact_end, context, text) if text in context else find_retyped(context, text).get
        for counting in countings:
            # No text has nearly as many words as characters, which spares most passages their counting.
            if counting.unit.startswith("words") and 2 * start > context.rfind(text) + 2 > 1:
                continue
            if (place := counting.place(context, start)) is not None and matcher(place):
                counts[counting] += 1
    return counts


def _exact_end(context: str, text: str, place: int) -> int | None:
    return place + len(text) if context.startswith(text, place) else None


def _by_counting(
    context: str, text: str, start: int, matcher: Matcher, ranked: list[list[Counting]]
) -> Located | None:
    for equals in ranked:
        found: dict[int, Located] = {}
        for counting in equals:
            if (place := counting.place(context, start)) is not None and (end := matcher(place)):
                # The report names the simplest way of counting that leads to this place.
                simpler = (each for each in COUNTINGS if each.strangeness < counting.strangeness)
                simplest = next((each for each in simpler if each.place(context, start) == place), counting)
                found.setdefault(place, Located(context[place:end], place, str(simplest)))
        if len(found) > 1:
            one, other, *_ = found.values()
            raise BadRecordError(
                f"the answer {quoted(text)} is ambiguous: it is at {one.start} if its offset "
                f"was {one.repair}, and at {other.start} if it was {other.repair}"
            )
        if found:
            return found.popitem()[1]
    return None


def _nearby(context: str, start: int, matcher: Matcher) -> Located | None:
    found = [
        Located(context[place:end], place, f"within {NEARBY} characters")
        for place in range(max(0, start - NEARBY), start + NEARBY + 1)
        if (end := matcher(place))
    ]
    return found[0] if len(found) == 1 else None


def _spans_whole_words(context: str, start: int, end: int) -> bool:
    """Offsets like these are a label in their own right, which the text then contradicts."""
    return start < end <= len(context) and not cuts_a_word(context, start, end)


def _listed(places: list[int]) -> str:
    return ", ".join(map(str, places[:4])) + (" and elsewhere" if len(places) > 4 else "")
