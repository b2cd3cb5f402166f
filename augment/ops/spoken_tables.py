"""How English is said aloud, and how a recogniser mishears it."""

import re


def _groups(text: str) -> dict[str, list[str]]:
    groups = [group.split() for group in text.split(",")]
    return {word: [other for other in group if other != word] for group in groups for word in group}


# No question word or negation is here, nor any word that turns a question into another one.
SOUND_ALIKES = _groups(
    """
    their there, its it's, your you're, than then, in inn, a the, and an, is as, are our, of off, by buy,
    be bee, did dead, does dose, was wars, would wood, been bean, right write, new knew,
    hear here, see sea, week weak, weather whether, piece peace, made maid, main mane, role roll, rain reign,
    site sight, sale sail, son sun, way weigh, whole hole, wait weight, base bass, break brake, cell sell,
    gene jean, genes jeans, course coarse, principal principle, capital capitol, council counsel,
    affect effect, affects effects, meet meat, plain plane, passed past, led lead, die dye,
    died dyed, born borne, war wore, wear ware, seen scene, sent cent, steel steal, tail tale, team teem,
    time thyme, night knight, air heir, road rode, root route, flour flower, higher hire,
    caused cost, called cold, find fined, band banned, build billed, patients patience,
    presence presents, use youth, year ear, years ears, name aim, named aimed, type tight,
    size sighs, side sighed, sweet suite, taste tastes, law lore, book buck,
    film fill, world whirled, state estate, place plays, played plate, part pot, form forum
    """
)
# A recogniser spells a word that it does not know by its sound.
RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in {
        "ph": "f",
        "c(?=[aoulr])": "k",
        "k(?=[aou])": "c",
        "c(?=[eiy])": "s",
        r"([b-df-hj-np-tv-z])\1": r"\1",
        "(?<=[aeiou])([lnst])(?=[aeiou])": r"\1\1",
        "(?<=[^aeiou])y": "i",
        "(?:ie|i)$": "y",
        "ee|ie": "ea",
        "ou": "oo",
        "z": "s",
        "x": "ks",
        "(?<=..)[aeo](?=[lnr]$)": "u",
        "(?<=..)[aio](?=[^aeiou][aeiou])": "e",
        "(?<=...[aeiou])(?=[^aeiou][aeiou]..)": " ",
    }.items()
]
OPENINGS = ["um", "uh", "so", "okay", "okay so", "well", "hey", "tell me", "do you know", "i was wondering"]
FILLERS = ["um", "uh", "er", "like", "you know"]
CORRECTIONS = [
    *("no", "no wait", "wait", "sorry", "no sorry", "I mean", "uh I mean", "or rather", "actually"),
    *("no actually", "make that", "scratch that", "oh no", "I meant", "er no", "hang on", "or better"),
    *("no", "no no", "or no", "uh", "um no", "rather", "oops", "sorry I mean", "no make that"),
    *("or actually", "or should I say", "no I mean", "no tell me", "I mean to say"),
    *(
        "no that's not it",
        "never mind that",
        "wait no",
        "I'm sorry",
        "or more precisely",
        "ah I want to know",
    ),
]
QUESTION_WORDS = ["what", "who", "when", "where", "why", "how", "which"]
FALSE_STARTS = [
    *2 * QUESTION_WORDS,
    *("how many", "how long", "what year", "in what year", "what kind of", "what is", "what was", "what did"),
    *("who is", "who was", "when did", "when was", "where is", "where did", "why did", "how did"),
]
# Words that a speaker says in place of one another.
OPPOSITES = _groups(
    """
    first last second, before after, most least, more less, largest smallest, highest lowest, high low,
    large small, oldest newest, old new, early late, earliest latest, begin end, start stop, began ended,
    increase decrease, increased decreased, win lose, won lost, best worst, good bad, long short,
    north south east west, northern southern eastern western, year month day century decade,
    city country state, born buried, buy sell, bought sold, open close, opened closed, inside outside,
    above below, major minor, public private, positive negative, male female, men women, father mother,
    cause prevent, causes prevents, support oppose, supported opposed, common rare, maximum minimum
    """
)
SYMBOLS = {"%": "percent", "&": "and", "+": "plus", "=": "equals", "°": "degrees", "#": "number"}
CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}

_UNITS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_SCALES = {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth", "eight": "eighth"}
_ORDINALS |= {"nine": "ninth", "twelve": "twelfth"}
_NUMERAL = re.compile(
    r"(0|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}|[1-9][0-9]{0,8})(?:\.([0-9]+)|(st|nd|rd|th|(?<=0)s))?"
)


def said_aloud(word: str) -> str:
    """A numeral in words: "1887" as a year, "1,887" as a count, "2.5", "3rd", "1880s". Other words stay."""
    numeral = _NUMERAL.fullmatch(word)
    if numeral is None:
        return word
    whole, decimals, ending = numeral.groups()
    number = int(whole.replace(",", ""))
    is_year = len(whole) == 4 and 1100 <= number < 2100 and not 2000 <= number < 2010 and not decimals
    words = _year(number) if is_year else _cardinal(number)
    if decimals:
        words += ["point", *(_UNITS[int(digit)] for digit in decimals)]
    elif ending:
        stem = re.sub("y$", "ie", words[-1])
        words[-1] = stem + "s" if ending == "s" else _ORDINALS.get(stem, stem + "th")
    return " ".join(words)


def _year(number: int) -> list[str]:
    century, year = divmod(number, 100)
    return [*_cardinal(century), *(["oh"] * (year < 10) + _cardinal(year) if year else ["hundred"])]


def _cardinal(number: int) -> list[str]:
    if number < 20:
        return [_UNITS[number]]
    scale = next((scale for scale in _SCALES if number >= scale), 10)
    count, rest = divmod(number, scale)
    words = [_TENS[count - 2]] if scale == 10 else [*_cardinal(count), _SCALES[scale]]
    return words + _cardinal(rest) if rest else words
