"""Tell what the entries in a record's answers say: a span, several spans, or that there is no answer."""

import re

from augment.base.terminal import quoted
from augment.reading.answers import SEPARATOR
from augment.reading.records import BLANK, NO_ANSWER, Answer, Record
from augment.reading.spelling import whole_words

# QuAC's scorer takes a question as unanswerable when this has as many votes as the spans have.
QUAC_MARKER = "CANNOTANSWER"
_MARKER = (
    r"ANSWER_?NOT_?FOUND|CANNOT_?ANSWER|NO_?ANSWER|NOTFOUND|UNANSWERABLE|"
    r"(?i:[<\[](no[ _-]?answer|unanswerable)[>\]])|"
    # These may be a sentence's own last word, as in "returns NOT_FOUND", so they must follow a whole one.
    r"(?<=[.!?] )((CAN)?NO[A-Z_]*(ANSWER|FOUND|GIVEN|TEXT)|(?i:[<\[](none|null|end)[>\]]))"
)
_FINAL_MARKER = re.compile(rf"(?<![A-Z_])({_MARKER})\s*$")
MARKER_ENDINGS = ("FOUND", "ANSWER", "ABLE", "GIVEN", "TEXT", ">", "]", " ", "\n")
# R, pandas and databases write these for an empty cell.
_MISSING = frozenset({"NA", "<NA>", "#N/A", "NaN", "nan", "NULL", "null", "\\N"})
_LIST_MARK = re.compile(r"^([-•*]|\d\d?[.)])\s+")
_SAYS_NO_ANSWER = re.compile(
    r"""[(\[<]?(
        n[/.]?a | none | nil | unknown | unanswerable | impossible | no[ _-]?answer(\ given|\ found)?
      | (can\ ?not|can['’]t)(\ be)?\ answer(ed)? | not\ in(\ the)?\ (context|passage|text)
      | (answer\ )?not[ _](answerable|answered|applicable|available|found|given|mentioned|specified|stated)
        (\ in(\ the)?\ (context|passage|text))?
    )\.?[)\]>]?""",
    re.IGNORECASE | re.VERBOSE,
)


def strip_end_marker(record: Record) -> None:
    """SubjQA and QuAC end each passage with a word for "no answer" to point at. Real passages have none."""
    match = _FINAL_MARKER.search(record.context, max(0, len(record.context) - 40))
    if not match or not (passage := record.context[: match.start()].rstrip()):
        return
    record.context, marker = passage, match[1]
    answers = []
    for text, start, end, fault in record.answers or ():
        own = text and text.rstrip().removesuffix(marker).rstrip()
        if (text and not own) or (text is None and (start or 0) >= len(passage)):
            answers.append(Answer(marker, None) if marker == QUAC_MARKER else NO_ANSWER)
        else:
            # A selection that ran to the end of the passage took the marker in.
            answers.append(
                Answer(own if text and marker in text else text, start, end and min(end, len(passage)), fault)
            )
    if answers:
        record.answers, record.annotators = answers, record.annotators or len(answers)


def interpreted(context: str, answer: Answer) -> list[Answer]:
    """What an answer that is not at its offset stands for. The passage's own words always come first."""
    text, start = (answer.text or "").strip(), answer.start
    if not text or answer.fault:
        return [answer]
    if _FINAL_MARKER.fullmatch(text) and text not in context:
        return [NO_ANSWER]
    if not start and not text.strip("-–—"):
        return [NO_ANSWER]
    if not start and (text in _MISSING or _SAYS_NO_ANSWER.fullmatch(text)):
        spellings = [context[first:after] for first, after in whole_words(context, text).items()]
        if not spellings or (text in _MISSING and text not in spellings):
            return [BLANK if text in _MISSING else NO_ANSWER]
        if text not in spellings:
            fault = (
                f"the answer {quoted(text)} may mean that there is none, or the passage's "
                f"{quoted(spellings[0])}; leave it blank, or give its offset"
            )
            return [answer._replace(fault=fault)]
    if text in context or not SEPARATOR.search(text) or whole_words(context, text):
        return [answer]
    parts = [part for part in SEPARATOR.split(text) if part]
    if len(parts) > 1 and all(map(_LIST_MARK.match, parts)):
        parts = [_LIST_MARK.sub("", part) for part in parts]
    # Other separators also join the pieces of one stitched answer, so they need more evidence than a bar.
    if parts and ("|" in text or (not start and all(whole_words(context, part) for part in parts))):
        starts = [start] + [None] * (len(parts) - 1)
        return [each for part in map(Answer, parts, starts) for each in interpreted(context, part)]
    return [answer]


def is_answerable(found: int, absent: int, *, is_quac: bool) -> bool:
    """The majority decides. A tie keeps the answer, since finding one is better evidence than missing it."""
    return found > absent or (found == absent and not is_quac)
