"""Cut out the answers that have a start and an end but no text. Only word boundaries can check these."""

from collections.abc import Sequence

from augment.base.terminal import quoted
from augment.reading.checks.counting import PLAIN, Counting
from augment.reading.records import Answer, BadRecordError, Located, Record, UnreadableFileError, at
from augment.reading.spelling import cuts_a_word

_UTF16 = Counting("UTF-16 units")
_NAMED = {"characters": PLAIN, "utf16": _UTF16, "words": Counting("words")}
_LIKELY = (
    PLAIN,
    _UTF16,
    Counting("graphemes"),
    Counting(other_line_ends=True),
    Counting("UTF-16 units", True),
)


class RangeReader:
    """Counts as `--offsets` says, or else as the file's maker does, unless another way cuts fewer words."""

    def __init__(self, sample: Sequence[Record], offsets: str | None) -> None:
        unit, _, inclusive = (offsets or "characters").partition("-")
        self._counting, self._end_shift = _NAMED[unit], bool(inclusive)
        ranges = [
            (record, answer)
            for record in sample
            for answer in record.answers or ()
            if answer.text is None and answer.start is not None and answer.end is not None
        ]
        self._is_told = bool(offsets)
        if offsets or not ranges:
            return
        fewest = ranges
        for counting in (_UTF16 if ranges[0][0].counts_utf16 else PLAIN, *_LIKELY):
            scraps = [
                (record, answer) for record, answer in ranges if _is_scrap(record.context, answer, counting)
            ]
            if len(scraps) < len(fewest):
                fewest, self._counting = scraps, counting
            if not fewest:
                break
        if 2 * len(fewest) > len(ranges):
            record, (_, start, end, _) = fewest[0]
            raise UnreadableFileError(
                f"most of its spans miss whole words, as {start} to {end} does{at(record)}, "
                f"where it gives {quoted(record.context[start:end])}. The positions may count words, or "
                "their ends may be inclusive. Say which with --offsets words, words-inclusive or "
                "characters-inclusive; take them as they are with --offsets characters; or name the answer's "
                "text with --column answer=NAME."
            )

    def locate(self, record: Record, answer: Answer) -> Located:
        context, (_, start, end, _) = record.context, answer
        if start is None or end is None:
            raise BadRecordError(
                f"the answer is blank but has the offset {quoted(start)[1:-1]}; "
                "fill in the answer, or blank the offset too if there is none"
            )
        counting, shift = (PLAIN, 0) if record.lineage else (self._counting, self._end_shift)
        first, after = counting.place(context, start), counting.place(context, end + shift)
        if first is None or after is None or after > len(context) or not context[first:after].strip():
            span = quoted(f"{start} to {end}")[1:-1]
            raise BadRecordError(
                f"the span {span} is empty or runs past the passage's {len(context)} characters"
            )
        if (
            not (record.lineage or self._is_told)
            and cuts_a_word(context, first, first)
            and cuts_a_word(context, after, after)
        ):
            raise BadRecordError(
                f"the span {start} to {end} cuts a word at each end, giving {quoted(context[first:after])}; "
                "correct it, or take it as it is with --offsets characters"
            )
        text = context[first:after].rstrip() if counting.unit == "words" else context[first:after]
        return Located(text, first, "" if (first, after) == (start, end + shift) else str(counting))


def _is_scrap(context: str, answer: Answer, counting: Counting) -> bool:
    start, end = (counting.place(context, offset or 0) for offset in (answer.start, answer.end))
    if start is None or end is None or end > len(context):
        # At face value this is one bad record, which is rejected by itself. Otherwise it is evidence.
        return counting != PLAIN or not context.isascii()
    return cuts_a_word(context, start, end) or not context[start:end].strip()
