"""What the augmenter knows of English beside its lexicon."""

import re

FUNCTION_WORDS = frozenset(
    """
    a an the this that these those some any each every all both few more most other such own same
    i me my myself we us our ours ourselves you your yours yourself yourselves he him his himself
    she her hers herself it its itself they them their theirs themselves
    what which who whom whose when where why how
    am is are was were be been being have has had having do does did doing
    can could may might must shall should will would
    and but or nor if because as until while than so though although whether
    of at by for with about against between into through during before after above below to from up down
    in out on off over under upon again further then once here there now only too very just no not s t
    """.split()  # noqa: SIM905
)

NUMBER_WORDS = frozenset(
    """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety
    hundred thousand million billion trillion dozen hundreds thousands millions billions trillions dozens
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth hundredth
    half halves quarter quarters thirds once twice thrice percent
    """.split()  # noqa: SIM905
)

NEGATIONS = frozenset(
    """
    no not never none nor neither nobody nothing nowhere cannot without except unless non
    hardly scarcely barely rarely seldom
    dont doesnt didnt isnt arent wasnt werent cant couldnt wont wouldnt shouldnt hasnt havent hadnt
    """.split()  # noqa: SIM905
)

# WordNet does not tell a past tense from a participle, so the commonest irregular ones are listed here.
_IRREGULAR_PASTS = dict(
    pair.split(">")
    for pair in """
    become>became begin>began break>broke bring>brought build>built buy>bought catch>caught choose>chose
    come>came cost>cost cut>cut do>did draw>drew drive>drove eat>ate fall>fell feel>felt fight>fought
    find>found fly>flew get>got give>gave go>went grow>grew have>had hear>heard hit>hit hold>held keep>kept
    know>knew lead>led leave>left lose>lost make>made mean>meant meet>met occur>occurred pay>paid
    plan>planned put>put read>read refer>referred rise>rose run>ran say>said see>saw seek>sought sell>sold
    send>sent set>set sing>sang sit>sat speak>spoke spend>spent stand>stood stop>stopped take>took
    teach>taught tell>told think>thought wear>wore win>won write>wrote
    """.split()  # noqa: SIM905
)

# Spelling misleads about the first sound in "an hour", "a unit", "a eulogy" and "an MRI".
_STARTS_WITH_VOWEL_SOUND = re.compile(
    r"[AEFHILMNORSX][A-Z\d]{0,2}\b|8|1[18]\b|x-"
    r"|(?!U[A-Z])(?i:hour|heir|honest|hono|un(?:in|im|id[el])"
    r"|(?!eu|ewe|onc?e\b|uni|unanim|u[bfklrstv][aeiou])[aeiou])"
)


def is_negation(lowered: str) -> bool:
    return lowered in NEGATIONS or lowered.endswith(("n't", "n’t"))


def is_number_word(lowered: str) -> bool:
    return lowered.partition("-")[0] in NUMBER_WORDS


def indefinite_article(word: str, old_article: str = "a") -> str:
    """Choose "a" or "an" to go before `word`, in the case of the article that it replaces."""
    if old_article.isupper():
        return indefinite_article(word.lower()).upper()
    return "an" if _STARTS_WITH_VOWEL_SOUND.match(word) else "a"


def with_s(lemma: str) -> str:
    """The regular plural of a noun."""
    if lemma.endswith(("s", "x", "z", "ch", "sh")):
        return lemma + "es"
    return re.sub("(?<=[^aeiou])y$", "ie", lemma) + "s"


def third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    return verb + "es" if re.search("[^aeiou]o$", verb) else with_s(verb)


def with_ed(verb: str) -> str:
    """The regular past of a verb."""
    return re.sub("(?<=[^aeiou])y$", "i", verb).removesuffix("e") + "ed"


def past_tense(verb: str) -> str:
    return _IRREGULAR_PASTS.get(verb) or with_ed(verb)
