"""Ways to say the same thing in an English question."""

import regex

_BE_OR_DO = "is|are|was|were|do|does|did"
_CHOICES = "year|day|month|country|city|company|team|river|language|gene"

PHRASINGS = [
    (regex.compile(pattern, regex.I), replacement)
    for pattern, replacement in {
        r"^(what|who|where) is\b(?= \w)": r"\1's",
        r"^(what|who|where)['’]s(?= (?:the|an?) )": r"\1 is",
        r"^which(?= (?:is|are|was|were) the\b(?!.*\bor\b))": "what",
        rf"^which(?= (?!(?:of|ones?|{_BE_OR_DO})\b)\w)(?!.*\bor\b)": "what",
        rf"^((?:in |on )?)what(?= (?:{_CHOICES})\b)": r"\1which",
        r"^(?:in )?(?:what|which) year(?= (?:did|was|were)\b)": "when",
        r"\bwhat (?:kind|sort) of\b": "what type of",
        r"\bwhat (?:type|sort) of\b": "what kind of",
        rf"^how many(?= (?!times|{_BE_OR_DO}|has|of\b)\w+s\b)": "what number of",
        rf"^why(?= (?:{_BE_OR_DO})\b)": "for what reason",
        rf"^where(?= (?:{_BE_OR_DO})\b)(?!.*\bfrom\b)": "in what place",
        r"^what (is|was) the name of (the \w+(?: \w+)?)(?=\?)": r"what \1 \2 called",
        r"^who(?= )": "who exactly",
        r"\bwhom\b": "who",
    }.items()
]

# Common words of questions. The lexicon cannot choose among their senses, so these hold in all usual ones.
_GROUPS = """
    author writer, authors writers, film movie, films movies, company firm, companies firms,
    disease illness, diseases illnesses, drug medication, drugs medications, doctor physician,
    children kids, child kid, information data, website site, passage text, purpose aim,
    product item, products items, problem issue, problems issues, country nation, countries nations,
    begin start, began started, buy purchase, bought purchased, photo picture, feature characteristic,
    collect gather, collects gathers, collected gathered, need require, needs requires, needed required,
    allow permit, allows permits, allowed permitted, help assist, helps assists, helped assisted,
    happen occur, happens occurs, happened occurred, located situated, founded established,
    built constructed, protect safeguard, protected safeguarded, delete erase, deleted erased,
    inhibit block, inhibits blocks, inhibited blocked, discovered uncovered, discovers uncovers,
    main chief, large big, largest biggest, quickly rapidly, often frequently, usually normally,
    mainly mostly, finally eventually, famous well-known, difficult hard, suitable appropriate
"""
# One way only: the second word may have other senses.
SYNONYMS = {word: (synonym,) for word, synonym in map(str.split, _GROUPS.split(","))}
