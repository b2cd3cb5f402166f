"""`move`: put the sentences in another order, with their answers."""

import random
from itertools import groupby

from augment.ops.edits import DropQuestion, Edit, Move, Replace
from augment.ops.evidence import compares_sentences, leaning
from augment.ops.passage import Passage
from augment.text.sentences import is_finished, separator_after
from augment.text.spans import Span


def move_sentences(passage: Passage, rng: random.Random) -> list[Edit]:
    """Begin at a random sentence and wrap round: any place is as likely, and most neighbours stay."""
    units, dropped = passage.once(_units), passage.once(_asking_about_order)
    if len(units) < 2 or 0 < len(dropped) == len(passage.questions):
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
    return [*edits, *dropped]


def _units(passage: Passage) -> list[Span]:
    """Sentences, with one that begins "She" or "However" tied to the one before."""
    units: list[Span] = []
    for sentence, leans in zip(passage.sentences, passage.once(leaning), strict=True):
        units.append(Span(units.pop().start, sentence.end) if leans else sentence)
    # A passage that was cut short ends in half a sentence, which would read as broken anywhere else.
    if len(units) > 1 and is_finished(passage[units[-2]]) and not is_finished(passage[units[-1]]):
        units.pop()
    return units


def _asking_about_order(passage: Passage) -> list[DropQuestion]:
    questions = enumerate(passage.questions)
    return [DropQuestion(index) for index, question in questions if compares_sentences(passage, question)]
