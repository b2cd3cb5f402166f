"""`crop`: keep a run of sentences, and the questions that it still answers."""

import random

from augment.ops.edits import DropQuestion, Edit, EditQuestion, Replace
from augment.ops.evidence import evidence_for
from augment.ops.passage import Passage


def crop(passage: Passage, rng: random.Random) -> list[Edit]:
    sentences = passage.sentences
    if len(sentences) < 2:
        return []
    evidence, anchors = passage.once(_evidence), passage.once(_anchors)
    if not anchors:
        return []
    low, high = rng.choice(anchors)
    shortest = max(high - low + 1, len(sentences) // 4)
    size = rng.randint(shortest, len(sentences) - 1)
    first = rng.randint(max(0, high - size + 1), min(low, len(sentences) - size))
    start, end = sentences[first].start, sentences[first + size - 1].end

    edits: list[Edit] = [
        Replace(*cut, "") for cut in ((0, start), (end, len(passage.text))) if cut[0] < cut[1]
    ]
    for index, question in enumerate(passage.questions):
        if index in evidence and first <= evidence[index][0] and evidence[index][1] < first + size:
            kept = [answer for answer in question.answers if start <= answer.start and answer.end <= end]
            if len(kept) < len(question.answers):
                edits.append(EditQuestion(index, answers=kept))
        # No part of a passage answers what the whole does not. An unlabelled question's answer is anywhere.
        elif question.answers or not question.labelled:
            edits.append(DropQuestion(index))
    return edits


def _evidence(passage: Passage) -> dict[int, tuple[int, int]]:
    """By question, the first and last sentence that it needs, where those are known."""
    return {
        index: found
        for index, question in enumerate(passage.questions)
        if question.answers and (found := evidence_for(passage, question))
    }


def _anchors(passage: Passage) -> list[tuple[int, int]]:
    """A run is laid at random around one of these stretches of sentences, so that it keeps a question."""
    count = len(passage.sentences)
    anchors = [(low, high) for low, high in passage.once(_evidence).values() if high - low + 1 < count]
    if not anchors and any(question.labelled and not question.answers for question in passage.questions):
        return [(number, number) for number in range(count)]
    return anchors
