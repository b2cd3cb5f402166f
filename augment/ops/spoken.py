"""`spoken`: each question as a speech recogniser writes it down, or as a hurried person says it."""

import random
import re

import regex

from augment import lexicon
from augment.ops import spoken_tables as tables
from augment.ops.edits import Edit, EditQuestion
from augment.ops.passage import Passage, Question
from augment.ops.swapping import NAME_IN_PASSAGE, is_content_word, names_in, other_number, swapped, years_in
from augment.text.spans import Span

# The chances that a question has a self-correction, that it has a filler, and that a corrected one
# goes through a recogniser, as all the others do.
_CORRECTED, _FILLED, _RECOGNISED = 0.4, 0.25, 0.35
# Protected terms are set aside while the rest changes, and this stands in for each.
_HELD = "\ufffc"
_NOUN_IN_PASSAGE = re.compile(r"\bthe ([a-z]{4,})\b")
_NOUN_IN_QUESTION = re.compile(r"\b(?:the|[Ww]hat|[Ww]hich|many|of) ([a-z]{4,})\b")
_PRICE = re.compile(r"([$£€])([0-9][0-9,.]*(?<![,.])(?: (?:thousand|million|billion))?)")
_MINUS = re.compile(r"(?<!\S)[-−](?=[0-9])")
_TOKEN = regex.compile(rf"[\w{_HELD}]+(?:(?:['’]|(?<=\d)[.,:/](?=\d))\w+)*|[\p{{S}}%&#]")


def speak_questions(passage: Passage, rng: random.Random) -> list[Edit]:
    spoken = ((index, _speak(question, passage, rng)) for index, question in enumerate(passage.questions))
    return [EditQuestion(index, text) for index, text in spoken if text.strip()]


def _speak(question: Question, passage: Passage, rng: random.Random) -> str:
    if _HELD in question.text:
        return ""
    protected = passage.analyser.protected_in(question.text).spans
    text = swapped(question.text, dict.fromkeys(protected, _HELD)).strip()
    is_corrected = rng.random() < _CORRECTED
    if is_corrected:
        text = _with_correction(text, question, passage, rng)
    if rng.random() < _FILLED:
        text = _with_filler(text, rng)
    if not is_corrected or rng.random() < _RECOGNISED:
        text = _as_recognised(text, passage, rng)
    for start, end in protected:
        text = text.replace(_HELD, question.text[start:end], 1)
    return text


def _with_correction(text: str, question: Question, passage: Passage, rng: random.Random) -> str:
    """Say something wrong and take it back. What is said last is always the question as it was."""
    repair = rng.choice((" {} ", ", {}, ", " {}, ")).format(rng.choice(tables.CORRECTIONS))
    words = text.split()
    slips = _slips(text, question, passage, rng)
    if slips and rng.random() < 0.6:
        start, wrong = rng.choice(slips)
        # People often go back a word, to the article or the preposition.
        before = text[:start].split()[-1:]
        again = (
            f"{before[0].lower()} "
            if before and not is_content_word(before[0]) and rng.random() < 0.5
            else ""
        )
        return text[:start] + wrong + repair + again + text[start:]
    if not words or words[0].lower() not in tables.QUESTION_WORDS:
        return text
    wrong = rng.choice([word for word in tables.QUESTION_WORDS if word != words[0].lower()])
    begun = [word for word in words[1 : rng.randint(1, min(len(words), 5))] if _HELD not in word]
    start_again = " ".join([wrong.title() if text[0].isupper() else wrong, *begun]).rstrip("?,")
    return start_again + repair + text[0].lower() + text[1:]


def _slips(text: str, question: Question, passage: Passage, rng: random.Random) -> list[tuple[int, str]]:
    """Where a name, year or noun starts, and another of its kind: from the passage, as that misleads most."""
    taken = " ".join([text, *map(passage.__getitem__, question.answers)]).lower()
    names, nouns = (
        [word for word in found if word.lower() not in taken] for found in passage.once(_mentions)
    )
    slips = [(span.start, rng.choice(names)) for span in names_in(text, passage) if names]
    slips += [
        (span.start, other_number(text[slice(*span)], passage, rng)) for span in years_in(text, passage)
    ]
    asked = (Span(*noun.span(1)) for noun in _NOUN_IN_QUESTION.finditer(text) if is_content_word(noun[1]))
    slips += [(span.start, rng.choice(nouns)) for span in asked if nouns]
    return [(start, wrong) for start, wrong in slips if wrong]


def _mentions(passage: Passage) -> list[list[str]]:
    found = (pattern.findall(passage.text) for pattern in (NAME_IN_PASSAGE, _NOUN_IN_PASSAGE))
    return [list(filter(is_content_word, words)) for words in found]


def _with_filler(text: str, rng: random.Random) -> str:
    words = text.split()
    place = rng.randrange(len(words) or 1)
    if place == 0 or rng.random() < 0.4:
        return f"{rng.choice(tables.OPENINGS)} {text}"
    is_stammer = not is_content_word(words[place]) and words[place].islower() and len(words[place]) < 3
    words.insert(place, words[place] if is_stammer else rng.choice(tables.FILLERS))
    return " ".join(words)


def _as_recognised(text: str, passage: Passage, rng: random.Random) -> str:
    """No capitals or punctuation, numbers often as words, and `alpha` of the words misheard."""
    text = _MINUS.sub("minus ", _PRICE.sub(lambda price: f"{price[2]} {tables.CURRENCIES[price[1]]}", text))
    words = [tables.SYMBOLS.get(word, word) for word in _TOKEN.findall(text.lower().replace("’", "'"))]
    if rng.random() < 0.7:
        words = list(map(tables.said_aloud, words))
    open_places = [
        place for place, word in enumerate(words) if word in tables.SOUND_ALIKES or _is_plain(word)
    ]
    # The fraction is a chance, so that a short question is sometimes heard right.
    count = min(int(passage.alpha * len(words) + rng.random()), len(open_places) // 2)
    for place in rng.sample(open_places, count):
        words[place] = _misheard(words[place], passage, rng)
    return " ".join(words)


def _is_plain(word: str) -> bool:
    return len(word) > 4 and word.isascii() and word.isalpha() and is_content_word(word)


def _misheard(word: str, passage: Passage, rng: random.Random) -> str:
    if word in tables.SOUND_ALIKES:
        return rng.choice(tables.SOUND_ALIKES[word])
    if lexicon.is_english(word):
        # A known word loses or gains an ending.
        endings = [word.removesuffix("s"), word.removesuffix("ed"), word.removesuffix("d"), f"{word}s"]
        heard = [each for each in endings if each != word and lexicon.is_english(each)]
    else:
        respelt = (pattern.sub(replacement, word, count=1) for pattern, replacement in tables.RESPELLINGS)
        # "Louise" must not become the passage's "Louis".
        heard = [each for each in respelt if each != word and each not in passage.text.lower()]
    return rng.choice(heard) if heard else word
