"""`move`: put the sentences in another order, with their answers."""

import random
from itertools import groupby

import regex

from augment.ops.edits import Edit, Move, Replace
from augment.ops.passage import Passage
from augment.text.sentences import separator_after
from augment.text.spans import Span

_LEANS_BACK = regex.compile(
    r"(?:He|She|They|It|His|Her|Their|Its|This|These|That|Those|But|However|Then|So)\b"
)


def move_sentences(passage: Passage, rng: random.Random) -> list[Edit]:
    """Begin at a random sentence and wrap round: any place is as likely, and most neighbours stay."""
    units = passage.once(_units)
    if len(units) < 2:
        return []
    turn = rng.randrange(len(units))
    order = [*range(turn, len(units)), *range(turn)]
    if rng.random() < 0.5:
        order.insert(rng.randrange(len(order)), order.pop(rng.randrange(len(order))))
    runs = [[unit for _, unit in run] for _, run in groupby(enumerate(order), lambda pair: pair[1] - pair[0])]
    spans = [Span(units[run[0]].start, units[run[-1]].end) for run in runs]

    # The longest run stays, and the others go before and after it.
    staying = max(spans, key=lambda span: span.end - span.start)
    place = spans.index(staying)
    edits: list[Edit] = [Replace(units[run[0] - 1].end, units[run[0]].start, "") for run in runs if run[0]]
    for span in spans[:place]:
        edits += [
            Move(*span, staying.start),
            Replace(staying.start, staying.start, separator_after(passage[span])),
        ]
    for before, span in zip(spans[place:], spans[place + 1 :], strict=False):
        edits += [
            Replace(staying.end, staying.end, separator_after(passage[before])),
            Move(*span, staying.end),
        ]
    return edits


def _units(passage: Passage) -> list[Span]:
    """Sentences, with one that begins "She" or "However" tied to the one before, unless all would be."""
    units: list[Span] = []
    for sentence in passage.sentences:
        if units and _LEANS_BACK.match(passage.text, sentence.start):
            units[-1] = Span(units[-1].start, sentence.end)
        else:
            units.append(sentence)
    return units if len(units) > 1 else list(passage.sentences)
