"""`cloze`: make new questions from the passage alone, by turning a span of a sentence into a question word.

Where the span recurs, the sentence is removed and the other occurrences are the answer. So the question
cannot be answered by matching its words.
"""

import random
from bisect import bisect_right
from typing import NamedTuple

import regex

from augment.ops.cloze_wording import ask, noun_phrases
from augment.ops.edits import AddQuestion, DropQuestion, Edit
from augment.ops.passage import Passage
from augment.ops.sentence_edits import remove_sentences
from augment.text.entities import Entity
from augment.text.sentences import content_stems
from augment.text.spans import Ranges

MOST_QUESTIONS = 8
MOST_ANSWERS = 10
_DRAWS_PER_QUESTION = 6
_RECURRING_SHARE = 0.85
_BARE_NUMBER = regex.compile(r"\w{1,2}|\p{Ll}+")


class _Mention(NamedTuple):
    entity: Entity
    sentence: int


def make_cloze_questions(passage: Passage, rng: random.Random) -> list[Edit]:
    if not passage.is_english:
        return []
    recurring, single = passage.once(_mentions)
    sentences = passage.sentences
    wanted = min(MOST_QUESTIONS, max(1, int(passage.alpha * len(sentences))))
    questions: dict[str, AddQuestion] = {}
    removed: set[int] = set()
    answering: set[int] = set()
    for _ in range(wanted * _DRAWS_PER_QUESTION):
        groups = recurring if recurring and (not single or rng.random() < _RECURRING_SHARE) else single
        if not groups or len(questions) == wanted:
            break
        group = rng.choice(groups)
        source = rng.choice(group)
        recurs = groups is recurring
        gone = removed | {source.sentence} if recurs else removed
        answers = [mention for mention in group if mention.sentence not in gone]
        key = passage[source.entity].lower()
        if not answers or key in questions or source.sentence in removed or gone & answering:
            continue
        if question := ask(passage, source.entity, sentences[source.sentence]):
            asked, stems = content_stems(question), passage.sentence_stems
            answers = sorted(answers, key=lambda each: -len(asked & stems[each.sentence]))[:MOST_ANSWERS]
            questions[key] = AddQuestion(question, [answer.entity[:2] for answer in answers])
            removed = gone
            answering.update(answer.sentence for answer in answers)
    if not questions:
        return []
    dropped = [DropQuestion(index) for index in range(len(passage.questions))]
    return [*dropped, *remove_sentences(sentences, removed), *questions.values()]


def _mentions(passage: Passage) -> tuple[list[list[_Mention]], list[list[_Mention]]]:
    """The spans that several sentences have, and those that only one has. Likelier ones are repeated."""
    starts = [sentence.start for sentence in passage.sentences]
    taken = Ranges(entity[:2] for entity in passage.entities)
    phrases = [Entity(*span, "phrase") for span in noun_phrases(passage) if not taken.overlap(*span)]
    groups: dict[str, list[_Mention]] = {}
    for entity in sorted([*passage.entities, *phrases]):
        number = bisect_right(starts, entity.start) - 1
        if number >= 0 and entity.end <= passage.sentences[number].end:
            groups.setdefault(passage[entity].lower(), []).append(_Mention(entity, number))
    recurring, single = [], []
    for text, group in groups.items():
        kind = group[0].entity.kind
        if group[0].sentence == group[-1].sentence:
            if len(group) == 1 and (kind != "phrase" or " " in text):
                single += [group] * (1 if kind == "phrase" else 3)
        # A small number recurs by chance, and a lone noun makes a vaguer question than a name does.
        elif not (kind == "number" and _BARE_NUMBER.fullmatch(text)):
            recurring += [group] * (1 if kind == "phrase" and " " not in text else 3)
    return recurring, single
