"""The English lexicon that ships with the package. docs/augmentation.md says how each part is made."""

import gzip
import hashlib
import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import compress
from pathlib import Path

# The rules and word lists that are written as text, and what the scripts in benchmarks/ measure.
WRITTEN, MEASURED = Path(__file__).parent / "written", Path(__file__).parent / "measured"
TABLES = Path(__file__).parent / "data"
# Every known word form, with its synonyms in the same inflection; many have none.
DEFAULT_TABLE = "default.tsv.gz"
# By "lemma/part of speech", all of WordNet's synonyms; by "form>part of speech", an irregular form's lemmas.
PAPER_TABLE = "paper.tsv.gz"
# English words that are also among the commonest of another language, such as "die" and "war".
SHARED_TABLE = "shared.tsv.gz"
# Each word form's class, its verb and its category. See `word_classes`.
CLASSES_TABLE = "classes.tsv.gz"
SEPARATOR = "|"

# How WordNet finds the lemma of a regular form: an ending, and what may have stood in its place.
_ENDINGS = {
    "n": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "v": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "a": "er> est> er>e est>e",
    "r": "",
}
_RULES = {part: [rule.split(">") for rule in rules.split()] for part, rules in _ENDINGS.items()}


def default_synonyms(word: str) -> tuple[str, ...]:
    """Look up synonyms that can stand in for a lower-case word as it is inflected."""
    return entries(DEFAULT_TABLE, word)


def paper_synonyms(word: str) -> tuple[str, ...]:
    """Look up every lemma of every WordNet sense of a lower-case word, as EDA does."""
    synonyms: set[str] = set()
    for part in _RULES:
        synonyms |= _synonyms_as(word, part)
    return tuple(sorted(synonyms - {word}))


def _lemmas(word: str, part: str) -> tuple[str, ...]:
    regular = [word.removesuffix(ending) + stem for ending, stem in _RULES[part] if word.endswith(ending)]
    return (word, *(entries(PAPER_TABLE, f"{word}>{part}") or regular))


def _synonyms_as(word: str, part: str) -> set[str]:
    return {synonym for lemma in _lemmas(word, part) for synonym in entries(PAPER_TABLE, f"{lemma}/{part}")}


def is_english(word: str) -> bool:
    """Tell whether a lower-case word is known, or else the part before its hyphen or apostrophe."""
    known = _table(DEFAULT_TABLE)
    return word in known or word.replace("’", "'").replace("'", "-").partition("-")[0] in known


@lru_cache(1 << 16)
def is_verb(word: str, *, inflected: bool = False) -> bool:
    """Tell whether a lower-case word can be a verb's plain form, or with `inflected` any form of one."""
    return any(f"{lemma}/v" in _table(PAPER_TABLE) for lemma in (_lemmas(word, "v") if inflected else [word]))


@lru_cache(1 << 16)
def is_past(word: str) -> bool:
    """Tell whether a lower-case word can be a verb's past tense or past participle."""
    is_irregular = f"{word}>v" in _table(PAPER_TABLE) and not word.endswith(("ing", "s"))
    return is_irregular or (word.endswith("ed") and not is_verb(word) and is_verb(word, inflected=True))


@lru_cache(1 << 16)
def may_be_noun(word: str) -> bool:
    """Tell whether a lower-case word has a sense as a noun, or is unknown, as most terms of a field are."""
    is_listed = any(f"{lemma}/n" in _table(PAPER_TABLE) for lemma in _lemmas(word, "n"))
    return (is_listed and not is_past(word)) or not is_english(word)


def known_words() -> Iterable[str]:
    return _table(DEFAULT_TABLE).keys()


def words_with_synonyms() -> list[str]:
    table = _table(DEFAULT_TABLE)
    return list(compress(table, table.values()))


def shared_words() -> dict[str, str]:
    return _table(SHARED_TABLE)


@cache
def fingerprint() -> str:
    """Name this build of the lexicon, so that a corpus is never made from two."""
    paths = [*TABLES.glob("*.tsv.gz"), *WRITTEN.glob("*.txt"), *MEASURED.glob("*.npz")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(paths))).hexdigest()[:16]


def written_lines(name: str) -> list[str]:
    """Read a file of `WRITTEN` without its comments. An indented line continues the one above."""
    text = re.sub(r"(?m)^#.*", "", (WRITTEN / f"{name}.txt").read_text(encoding="utf-8"))
    return [line for line in re.sub(r"\n +", " ", text).splitlines() if line]


def entries(table: str, key: str) -> tuple[str, ...]:
    joined = _table(table).get(key)
    return tuple(joined.split(SEPARATOR)) if joined else ()


@cache
def _table(name: str) -> dict[str, str]:
    # Values stay joined until they are asked for, which most never are.
    cells = gzip.decompress((TABLES / name).read_bytes()).decode().replace("\n", "\t").split("\t")
    return dict(zip(cells[0::2], cells[1::2], strict=False))
