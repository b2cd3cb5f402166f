"""`spoken`: each question as a speech recogniser writes it down, or as a hurried person says it."""

import random
import re

import regex

from augment import lexicon
from augment.ops import spoken_tables as tables
from augment.ops.corrections import HELD, with_correction
from augment.ops.edits import Edit, EditQuestion
from augment.ops.passage import Passage, Question
from augment.ops.swapping import is_content_word, swapped

# The chances that a question has a self-correction, that it has a filler, and that a corrected one
# goes through a recogniser, as all the others do.
_CORRECTED, _FILLED, _RECOGNISED = 0.6, 0.15, 0.25
_PRICE = re.compile(r"([$£€])([0-9][0-9,.]*(?<![,.])(?: (?:thousand|million|billion))?)")
_MINUS = re.compile(r"(?<!\S)[-−](?=[0-9])")
_TOKEN = regex.compile(rf"[\w{HELD}]+(?:(?:['’]|(?<=\d)[.,:/](?=\d))\w+)*|[\p{{S}}%&#]")


def speak_questions(passage: Passage, rng: random.Random) -> list[Edit]:
    spoken = ((index, _speak(question, passage, rng)) for index, question in enumerate(passage.questions))
    return [EditQuestion(index, text) for index, text in spoken if text.strip()]


def _speak(question: Question, passage: Passage, rng: random.Random) -> str:
    if HELD in question.text:
        return ""
    protected = passage.analyser.protected_in(question.text).spans
    text = swapped(question.text, dict.fromkeys(protected, HELD)).strip()
    is_corrected = rng.random() < _CORRECTED
    if is_corrected:
        text = with_correction(text, question, passage, rng)
    if rng.random() < _FILLED:
        text = _with_filler(text, rng)
    if not is_corrected or rng.random() < _RECOGNISED:
        text = _as_recognised(text, passage, rng)
    for start, end in protected:
        text = text.replace(HELD, question.text[start:end], 1)
    return text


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
