"""Gather the rewordings of each question, and deal them out to the copies."""

import random
import re
from collections.abc import Iterator

from augment.lexicon.english import indefinite_article
from augment.ops.edits import DropQuestion, Edit, EditQuestion
from augment.ops.passage import Passage, Question
from augment.ops.reword import framing, movement, voice
from augment.ops.reword.phrasings import rephrased
from augment.ops.reword.synonyms import synonyms_in
from augment.text.grammar.phrase import Phrase
from augment.text.grammar.questions import wh_question
from augment.text.sentences import content_stems

# This share of the rebuilt questions get a synonym as well.
_WITH_SYNONYM = 0.5
_LONGEST_QUESTION = 300
_SEVERAL_SENTENCES = re.compile(r"[?!;:_]|(?<=[a-z)]{2})\.(?: |$)|  \.")
_CONTRACTED = re.compile(r"^([Ww]hat|[Ww]ho|[Ww]here)['’]s(?= (?:the|an?) )")
_ARTICLE_BEFORE = re.compile(r"\b([Aa]n?) $")


def reword_questions(passage: Passage, rng: random.Random) -> list[Edit]:
    """Each copy takes the next rewording of each question, and leaves out a question that has no more."""
    if not passage.is_english:
        return []
    unused = passage.once(_no_rewordings_yet)
    if not unused:
        unused += [_Rewordings(question, passage).in_turn(rng) for question in passage.questions]
    texts = [next(rewordings, None) for rewordings in unused]
    if not any(texts):
        return []
    return [EditQuestion(index, text) if text else DropQuestion(index) for index, text in enumerate(texts)]


def _no_rewordings_yet(passage: Passage) -> list[Iterator[str]]:
    return []


def _builds(phrase: Phrase, answer: str, passage: str) -> Iterator[str]:
    yield from rephrased(phrase, answer)
    yield from movement.with_condition_first(phrase, passage)
    yield from movement.with_condition_last(phrase)
    yield from movement.with_question_word_first(phrase)
    yield from framing.without_cleft(phrase)
    yield from framing.as_claim(phrase)
    yield from voice.yes_or_no_as_passive(phrase)
    if question := wh_question(phrase):
        yield from movement.with_preposition_moved(question)
        yield from framing.as_cleft(question)
        yield from voice.subject_to_agent(question)
        yield from voice.object_to_subject(question)
        yield from voice.as_active(question)


class _Rewordings:
    def __init__(self, question: Question, passage: Passage) -> None:
        self._passage, self._question = passage, question
        self._text = " ".join(question.text.split())
        self._body = self._text.rstrip("? ")

    def in_turn(self, rng: random.Random) -> Iterator[str]:
        """Other builds come first, then synonyms alone. Failing both, the question goes inside a request."""
        if not self._body or len(self._body) > _LONGEST_QUESTION:
            return
        seen, terms = {self._text}, self._protected_terms(self._text)
        for text in self._candidates(rng):
            if self._text[0].isupper() and text.partition(" ")[0].islower():
                text = text[0].upper() + text[1:]
            text += self._text[len(self._body) :]
            if text not in seen and self._protected_terms(text) == terms:
                seen.add(text)
                yield text

    def _candidates(self, rng: random.Random) -> Iterator[str]:
        phrase = Phrase(_CONTRACTED.sub(r"\1 is", self._body))
        is_one_sentence = not _SEVERAL_SENTENCES.search(self._body)
        answer = self._passage[self._question.answers[0]] if self._question.answers else ""
        builds = list(_builds(phrase, answer, self._passage.text)) if is_one_sentence else []
        rng.shuffle(builds)
        for text in builds:
            with_synonym = self._with_synonyms(text) if rng.random() < _WITH_SYNONYM else []
            yield rng.choice(with_synonym or [text])
        with_synonym = self._with_synonyms(phrase.text(0))
        yield from rng.sample(with_synonym, len(with_synonym))
        if (
            is_one_sentence
            and not builds
            and not with_synonym
            and (request := framing.as_request(phrase, rng))
        ):
            yield request

    def _with_synonyms(self, text: str) -> list[str]:
        """The text with one word replaced, in each way that is safe."""
        passage, texts = self._passage, []
        for (start, end), synonyms in [
            *passage.analyser.listed_synonyms_in(text),
            *synonyms_in(text, passage.text),
        ]:
            for synonym in synonyms:
                # A word of the passage could point the question at something else there.
                if passage.stems.isdisjoint(content_stems(synonym)):
                    before = _ARTICLE_BEFORE.sub(f"{indefinite_article(synonym)} ", text[:start])
                    texts.append(before + synonym + text[end:])
        return texts

    def _protected_terms(self, text: str) -> list[str]:
        return sorted(text[start:end] for start, end in self._passage.analyser.protected_in(text).spans)
