"""`crop`: keep a run of sentences, and the questions that it still answers."""

import random
from bisect import bisect_right

from augment.ops.edits import DropQuestion, Edit, EditQuestion, Replace
from augment.ops.passage import Passage
from augment.text.sentences import content_stems


def crop(passage: Passage, rng: random.Random) -> list[Edit]:
    sentences = passage.sentences
    if len(sentences) < 2:
        return []
    evidence = passage.once(_evidence)
    # The run is laid at random around one question's evidence, so that the copy keeps a question.
    anchor = rng.randrange(len(sentences))
    low, high = rng.choice(list(evidence.values())) if evidence else (anchor, anchor)
    shortest = max(high - low + 1, len(sentences) // 4)
    if shortest >= len(sentences):
        return []
    size = rng.randint(shortest, len(sentences) - 1)
    first = rng.randint(max(0, high - size + 1), min(low, len(sentences) - size))
    start, end = sentences[first].start, sentences[first + size - 1].end

    edits: list[Edit] = [
        Replace(*cut, "") for cut in ((0, start), (end, len(passage.text))) if cut[0] < cut[1]
    ]
    for index, question in enumerate(passage.questions):
        if index in evidence and first <= evidence[index][0] and evidence[index][1] < first + size:
            kept = [answer for answer in question.answers if start <= answer.start and answer.end <= end]
            edits.append(EditQuestion(index, answers=kept))
        # No part of a passage answers what the whole does not. An unlabelled question's answer is anywhere.
        elif question.answers or not question.labelled:
            edits.append(DropQuestion(index))
    return edits


def _evidence(passage: Passage) -> dict[int, tuple[int, int]]:
    """By question, the first and last sentence that it needs. Some data marks every mention as an answer."""
    starts = [sentence.start for sentence in passage.sentences]
    stems = passage.sentence_stems
    evidence = {}
    for index, question in enumerate(passage.questions):
        asked = content_stems(question.text)
        holders = [bisect_right(starts, answer.start) - 1 for answer in question.answers]
        if holders:
            shared = {number: len(asked & stems[number]) for number in holders}
            best = max(shared, key=shared.__getitem__)
            near = range(max(0, best - 1), min(len(stems), best + 2))
            needed = [best, *(number for number in near if (asked - stems[best]) & stems[number])]
            evidence[index] = min(needed), max(needed)
    return evidence
