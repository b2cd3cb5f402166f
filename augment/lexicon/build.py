"""Build the lexicon's tables from WordNet 3.0. `qa-aug lexicon --out augment/lexicon/data` renews ours."""

import gzip
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text

from augment.base.files import Location
from augment.base.output import Output
from augment.base.terminal import plain
from augment.lexicon import (
    CLASSES_TABLE,
    DEFAULT_TABLE,
    MEASURED,
    PAPER_TABLE,
    SEPARATOR,
    SHARED_TABLE,
    english,
)
from augment.lexicon.classifying import word_classes
from augment.lexicon.selection import Selector, approved_pairs
from augment.lexicon.wordnet import WordNet, read_wordnet

LICENCE = "WORDNET-LICENSE"
# benchmarks/lexicon_swaps.py writes this: a word, a synonym, and the log odds that it fits in its place.
SWAPS_TABLE = MEASURED / "swaps.tsv.gz"
_LOWEST_ODDS = -8.0

# Languages in the Latin alphabet, whose short words can pass for English ones.
_LOOKALIKE_LANGUAGES = "af ca cs da de es et fi fr hr hu id it nb nl pl pt ro sk sl sv tl tr"
# A word of another language's stop list still counts as English, though not as evidence, from this many uses.
_COMMON_USES = 20

Table = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class LexiconResult:
    out: Path
    default_words: int
    paper_lemmas: int
    bytes: int

    def __rich__(self) -> Text:
        return plain(
            f"Wrote {self.out} ({self.bytes / 1e6:.1f} MB): synonyms for {self.default_words:,} word forms "
            f"in the default preset, and for {self.paper_lemmas:,} lemmas in the paper's."
        )


def build_lexicon(out: Path, wordnet: Path | None = None) -> LexiconResult:
    """Write the tables and WordNet's licence notice to the folder `out`.

    `wordnet` is a folder or NLTK's wordnet.zip. By default, NLTK's data path and Debian's folder are tried.
    """
    source = read_wordnet(Path(wordnet) if wordnet else None)
    default, shared = _default_tables(source)
    paper = _paper_synonyms(source)
    irregular = {f"{form}>{part}": lemmas for (form, part), lemmas in source.irregular_lemmas.items()}
    files = {
        DEFAULT_TABLE: _encode(default),
        SHARED_TABLE: _encode(shared),
        PAPER_TABLE: _encode({**paper, **irregular}),
        CLASSES_TABLE: _encode(word_classes(source)),
        LICENCE: source.licence.encode(),
    }
    with Output(Location.parse(out)) as output:
        output.clear()
        for name, data in files.items():
            output.write(output.new / name, data)
        output.publish(list(files))
    with_synonyms = sum(map(bool, default.values()))
    return LexiconResult(Path(out), with_synonyms, len(paper), sum(map(len, files.values())))


def selector_of(wordnet: WordNet) -> Selector:
    return Selector(wordnet, _stop_words("en") | english.FUNCTION_WORDS)


def _default_tables(wordnet: WordNet) -> tuple[Table, Table]:
    selector = selector_of(wordnet)
    stop_words, accepted = selector.stop_words, _accepted_synonyms(selector)
    table = {form: accepted.get(form, []) for form in (*selector.known_forms(), *stop_words)}
    foreign = set().union(*map(_stop_words, _LOOKALIKE_LANGUAGES.split())) & table.keys()
    shared = {word for word in foreign if word in stop_words or selector.uses(word) >= _COMMON_USES}
    return {word: table[word] for word in table.keys() - (foreign - shared)}, {word: [] for word in shared}


def _accepted_synonyms(selector: Selector) -> dict[str, list[str]]:
    """Keep the candidates that the masked language model accepts, and that were approved on reading."""
    candidates, approved = selector.candidates(), approved_pairs()
    accepted: dict[str, list[str]] = {}
    for form, synonym, odds in map(
        str.split, gzip.decompress(SWAPS_TABLE.read_bytes()).decode().splitlines()
    ):
        if candidates.get(form, {}).get(synonym) in approved and float(odds) >= _LOWEST_ODDS:
            accepted.setdefault(form, []).append(synonym)
    return accepted


def _stop_words(language: str) -> set[str]:
    from spacy.util import get_lang_class

    return {word for word in get_lang_class(language).Defaults.stop_words if word.isalpha()}


def _paper_synonyms(wordnet: WordNet) -> Table:
    """Like EDA, write a lemma in lower case, with spaces for its underscores and hyphens."""
    table = {}
    for (lemma, part), senses in wordnet.senses.items():
        names = {
            name.lower().replace("_", " ").replace("-", " ") for sense in senses for name in sense.counts
        }
        cleaned = {" ".join("".join(c for c in name if c.isalnum() or c == " ").split()) for name in names}
        # The paper's cleaning leaves no word with punctuation to look up.
        if lemma.isalnum():
            table[f"{lemma}/{part}"] = sorted(cleaned)
    return table


def _encode(table: Table) -> bytes:
    lines = (f"{key}\t{SEPARATOR.join(table[key])}\n" for key in sorted(table))
    return gzip.compress("".join(lines).encode(), mtime=0)
