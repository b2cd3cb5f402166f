"""Draw a copy's new values, and put them into the passage, the questions and the aliases."""

import random
from collections.abc import Iterable

from augment.lexicon.english import indefinite_article
from augment.ops.edits import Borrow, DropQuestion, Edit, EditQuestion, Replace
from augment.ops.entity.changes import Change, possible_changes
from augment.ops.entity.mentions import Mention, find_mentions, in_case_of, lowered
from augment.ops.entity.variable import Drawn
from augment.ops.passage import Passage

MOST_ENTITIES = 6
_DRAWS = 4


def substitute_entities(passage: Passage, rng: random.Random) -> list[Edit]:
    asked_about, rest = passage.once(possible_changes)
    count = len(asked_about) + len(rest)
    if not count:
        return []
    wanted = min(MOST_ENTITIES, max(1, int(passage.alpha * count)) + rng.randrange(3))
    chosen: list[Change] = []
    substitutes: dict[str, str] = {}
    edits: list[Edit] = []
    for group in (asked_about, rest):
        for change in rng.sample(group, min(len(group), 2 * (wanted - len(chosen)))):
            if len(chosen) < wanted and (drawn := _draw(change, passage, substitutes, rng)):
                chosen.append(change)
                olds = (value.text for value in change.variable.values)
                substitutes.update(zip(olds, drawn.texts, strict=True))
                edits += [Borrow(drawn.lender)] if drawn.lender else []
    if not chosen:
        return []
    text = passage.text
    edits += [
        Replace(start, end, in_case_of(text[start:end], old, substitutes[old]), answers_follow=True)
        for change in chosen
        for start, end, old in change.mentions
    ]
    return edits + [_follow(passage, index, chosen, substitutes) for index in range(len(passage.questions))]


def _draw(change: Change, passage: Passage, taken: dict[str, str], rng: random.Random) -> Drawn | None:
    """A new name must be new to the passage and its questions, and suit an "a" or "an" before the old one."""
    variable = change.variable
    is_name = variable.kind not in ("year", "date", "number")
    for _ in range(_DRAWS):
        drawn = variable.draw(rng)
        if not drawn:
            continue
        if is_name and (lowered(new := drawn.texts[0]) in passage.once(_all_text) or new in taken.values()):
            continue
        pairs = zip(variable.values, drawn.texts, strict=True) if change.follows_article else ()
        if all(indefinite_article(old.text) == indefinite_article(new) for old, new in pairs):
            return drawn
    return None


def _all_text(passage: Passage) -> str:
    return lowered(" ".join([passage.text, *(question.text for question in passage.questions)]))


def _follow(passage: Passage, index: int, chosen: list[Change], substitutes: dict[str, str]) -> Edit:
    question = passage.questions[index]
    text = _renamed(question.text, (change.in_questions[index] for change in chosen), substitutes)
    if text is None:
        return DropQuestion(index)
    answer_changed = any(change.is_in_answer[index] for change in chosen)
    aliases = []
    for old in question.aliases:
        new = _renamed(
            old, (find_mentions(change.variable, old, lowered(old)) for change in chosen), substitutes
        )
        if new and (new != old or not answer_changed):
            aliases.append(new)
    return EditQuestion(index, text, aliases=aliases)


def _renamed(text: str, found: Iterable[list[Mention] | None], substitutes: dict[str, str]) -> str | None:
    mentions = []
    for each in found:
        if each is None:
            return None
        mentions += each
    for start, end, old in sorted(mentions, reverse=True):
        text = text[:start] + in_case_of(text[start:end], old, substitutes[old]) + text[end:]
    return text
