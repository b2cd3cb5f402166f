"""The class of each English word as one letter, so that a regular expression can match a phrase's grammar.

Content words have the class of their commonest use in WordNet's tagged texts:

    N  noun           n  noun, or a verb's plain form     V  a verb's plain form     J  adjective
    L  plural noun    z  plural noun, or a verb with -s   Z  verb with -s            j  adjective, or a verb
    P  name           D  past tense or participle         E  past tense only         K  participle only
    #  number         G  verb with -ing                   A  adverb

`FUNCTION_CLASSES` has the letters of the other words.
"""

from functools import cache
from typing import NamedTuple

from augment import lexicon
from augment.lexicon.english import is_negation, is_number_word, with_ed

FUNCTION_CLASSES = {
    word: letter
    for letter, words in {
        "d": "a an the each every some any all both many most several another",
        "m": "my your his her its our their",
        "e": "this these those",
        "i": "i you he she it we they",
        "k": "me him us them myself yourself himself herself itself ourselves themselves mine yours there "
        "something anything everything someone anyone everyone somebody anybody everybody others one ones",
        "x": "am is are was were has have had do does did can could may might must shall should will would",
        "b": "be been being",
        "o": "of",
        "t": "to",
        "p": "in on at by for with about against between into through during above below from over under "
        "upon within without across along among around behind beside besides beyond despite inside "
        "outside near onto per throughout toward towards via like unlike including according",
        "u": "up down out off away back",
        "c": "and or",
        "s": "but nor if because as until till while than so though although whether unless since after "
        "before once whereas yet plus versus whenever wherever such",
        "w": "what which who whom whose when where why how that whatever whoever",
        "A": "also very too just only now then here again still even often always already ever soon "
        "however thus therefore sometimes almost quite rather instead together later ago else well",
        "J": "other own same more less few much first second third fourth fifth last next",
    }.items()
    for word in words.split()
}
NEGATION = "!"

# WordNet does not tell a past tense from a participle. Each is "plain form>past tense>participle".
IRREGULAR_VERBS = {
    forms[0]: (forms[1], forms[-1])
    for verb in """
    arise>arose>arisen beat>beat>beaten become>became>become begin>began>begun blow>blew>blown
    break>broke>broken bring>brought build>built buy>bought catch>caught choose>chose>chosen come>came>come
    cost>cost cut>cut deal>dealt dig>dug do>did>done draw>drew>drawn drink>drank>drunk drive>drove>driven
    eat>ate>eaten fall>fell>fallen feed>fed feel>felt fight>fought find>found flee>fled fly>flew>flown
    forget>forgot>forgotten freeze>froze>frozen get>got give>gave>given go>went>gone grow>grew>grown
    hang>hung have>had hear>heard hide>hid>hidden hit>hit hold>held hurt>hurt keep>kept know>knew>known
    lay>laid lead>led leave>left lend>lent let>let lose>lost make>made mean>meant meet>met
    overcome>overcame>overcome pay>paid put>put quit>quit read>read rebuild>rebuilt ride>rode>ridden
    ring>rang>rung rise>rose>risen run>ran>run say>said see>saw>seen seek>sought sell>sold send>sent set>set
    shake>shook>shaken shoot>shot show>showed>shown shut>shut sing>sang>sung sink>sank>sunk sit>sat
    sleep>slept speak>spoke>spoken spend>spent split>split spread>spread stand>stood steal>stole>stolen
    stick>stuck strike>struck swim>swam>swum take>took>taken teach>taught tear>tore>torn tell>told
    think>thought throw>threw>thrown undergo>underwent>undergone understand>understood wake>woke>woken
    wear>wore>worn win>won withdraw>withdrew>withdrawn write>wrote>written broadcast>broadcast cast>cast
    """.split()  # noqa: SIM905
    if (forms := verb.split(">"))
}


class WordClass(NamedTuple):
    """What is known of a word's form.

    letter: one of the classes above.
    verb: the plain form of the verb that the word can be, if it can be one.
    category: what its commonest sense as a noun is, if that is a person, a group, a time or a measure.
    """

    letter: str
    verb: str = ""
    category: str = ""


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def by_ending(word: str) -> WordClass:
    """Guess the class of a word that the table lacks. The table leaves out those that this gets right."""
    if word.endswith("ly"):
        return WordClass("A")
    return WordClass("L" if word.endswith("s") and not word.endswith(("ss", "us", "is")) else "N")


def word_class(word: str) -> WordClass:
    """Look up a lower-case word."""
    if word in FUNCTION_CLASSES:
        return WordClass(FUNCTION_CLASSES[word], word if word in ("have", "do", "be", "like") else "")
    if is_negation(word):
        return WordClass(NEGATION)
    if is_number_word(word) and "-" not in word:
        return WordClass("#")
    if listed := lexicon.entries(lexicon.CLASSES_TABLE, word):
        return WordClass(*listed)
    if word.endswith(("ed", "ing")) and len(word) > 5:
        # An unknown word such as "upregulated" or "well-known" is no noun, but its verb is not known either.
        return WordClass("J")
    return by_ending(word)


@cache
def past_forms(verb: str) -> tuple[str, str] | None:
    """Return the past tense and the participle of a verb's plain form, where they are known."""
    if verb in IRREGULAR_VERBS:
        return IRREGULAR_VERBS[verb]
    spellings = (f"{verb}{verb[-1]}ed", with_ed(verb))
    return next(((past, past) for past in spellings if word_class(past)[:2] == ("D", verb)), None)
