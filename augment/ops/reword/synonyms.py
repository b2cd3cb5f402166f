"""Common words of questions, each with a synonym that holds in all its usual senses."""

import re
from collections.abc import Iterator

from augment.lexicon.word_classes import word_class
from augment.text.spans import Span


def _pairs(text: str) -> dict[str, str]:
    """The first of a pair is replaced by the second, which may have other senses and so not the other way."""
    return dict(pair.replace("_", " ").split(">") for pair in text.split())


_NOUNS = _pairs(
    """
    author>writer authors>writers film>movie movie>film films>movies movies>films company>firm companies>firms
    illness>disease diseases>illnesses medication>drug doctor>physician doctors>physicians children>kids
    kids>children website>site purpose>aim goal>aim product>item products>items problem>issue problems>issues
    country>nation countries>nations photo>picture photos>pictures customer>buyer opinion>view
    downside>drawback benefits>advantages method>technique methods>techniques choices>options
    permission>consent result>outcome error>mistake mom>mother dad>father job>occupation info>information
    """
)
_VERBS = _pairs(
    """
    begin>start begins>starts began>started buy>purchase bought>purchased purchased>bought collect>gather
    collects>gathers collected>gathered allow>permit allows>permits disclose>reveal receive>get receives>gets
    occur>happen occurs>happens occurred>happened located>situated founded>established built>constructed
    build>construct protect>safeguard protects>safeguards delete>erase inhibit>block inhibits>blocks
    inhibited>blocked utilize>use utilized>used choose>select chosen>selected reduce>decrease
    affect>influence affects>influences inform>notify convince>persuade convinces>persuades improve>enhance
    reduces>decreases modify>change remain>stay assist>help obtain>get require>need requires>needs
    """
)
_MODIFIERS = _pairs(
    """
    main>primary primary>main large>big largest>biggest biggest>largest quickly>rapidly frequently>often
    usually>normally typically>usually commonly>often mainly>mostly finally>eventually eventually>finally
    famous>well-known difficult>hard suitable>appropriate approximately>roughly entire>whole essential>vital
    """
)
_PHRASES = _pairs(
    """
    associated_with>linked_to linked_to>associated_with known_as>referred_to_as take_place>happen
    took_place>happened takes_place>happens in_charge_of>responsible_for prior_to>before in_order_to>so_as_to
    talk_about>discuss get_rid_of>dispose_of keep_track_of>track what_kind_of>what_type_of
    what_sort_of>what_type_of what_type_of>what_kind_of what_types_of>what_kinds_of
    according_to_the_passage>according_to_the_text
    """
)
_WORDS = _NOUNS | _VERBS | _MODIFIERS
_PHRASE = re.compile(rf"\b(?<!best )(?<!well )(?:{'|'.join(_PHRASES)})\b")
_WORD = re.compile(r"(?<![\w'’-])[a-z]+(?![\w-])")


def synonyms_in(text: str, passage: str) -> Iterator[tuple[Span, tuple[str, ...]]]:
    """Find what may be replaced. A word of a quotation may not, nor one that the passage has in a title."""
    if '"' in text or "“" in text:
        return
    for found in _PHRASE.finditer(text):
        if found[0].title() not in passage:
            yield Span(*found.span()), (_PHRASES[found[0]],)
    for found in _WORD.finditer(text):
        if found[0] in _WORDS and f" {found[0].title()}" not in passage and _fits(text, found, passage):
            yield Span(*found.span()), (_WORDS[found[0]],)


def _fits(text: str, found: re.Match[str], passage: str) -> bool:
    """Whether the word has the class of its synonym, and is no part of a term such as "country music"."""
    word = found[0]
    before = text[: found.start()].rstrip().rpartition(" ")[2].lower()
    after = text[found.end() :].lstrip().partition(" ")[0].lower()
    previous = word_class(before).letter if before else "d"
    following = word_class(after).letter if after[:1].isalpha() else "."
    if word in _NOUNS:
        is_term = previous in "Jj" and f"{before} {word}" in passage
        return previous in "dmeJjw" and following not in "NnLzo" and not is_term
    if word in _VERBS:
        return previous not in "dmeJjpo" and following not in "ut" and after != "for"
    return following not in "NnLz" or f"{word} {after}" not in passage
