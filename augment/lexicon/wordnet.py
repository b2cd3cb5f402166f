"""Read WordNet 3.0 through NLTK into plain records, so that the rest of the build needs neither."""

import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from augment.base.errors import AugmentError

PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_FILES = [
    "cntlist.rev",
    *(name for part in PARTS_OF_SPEECH.values() for name in (f"index.{part}", f"data.{part}", f"{part}.exc")),
]
_LEXICOGRAPHER_FILES = 45
_DEBIAN_FOLDER = Path("/usr/share/wordnet")
_HOW_TO_GET_IT = (
    "Install it with `apt install wordnet-base` or `python -m nltk.downloader wordnet`, "
    "or pass --wordnet with the folder that holds data.noun."
)


@dataclass(frozen=True)
class Sense:
    """A WordNet synset. `counts` holds its lemmas, each with how often it had this sense in tagged text."""

    name: str
    counts: dict[str, int]
    definition: str
    usages: frozenset[str]
    is_instance: bool
    # The number of its lexicographer file, which tells people from places, times and so on.
    category: int = 0


@dataclass(frozen=True)
class WordNet:
    # By (lower-case lemma, part of speech), commonest first.
    senses: dict[tuple[str, str], list[Sense]]
    # By (irregular form, part of speech).
    irregular_lemmas: dict[tuple[str, str], list[str]]
    licence: str


def read_wordnet(location: Path | None) -> WordNet:
    """Read the WordNet in a folder or zip file, or else the one that NLTK or the system has."""
    source = _find(location)
    with _nltk_reader(source) as reader:
        if reader.get_version() != "3.0":
            raise AugmentError(f"{source} holds WordNet {reader.get_version()}, not 3.0. {_HOW_TO_GET_IT}")
        counts = _tagged_counts(source)
        by_name = {synset.name(): _sense(synset, counts) for synset in reader.all_synsets()}
        senses = {
            (word, part): list(
                {
                    lemma.synset().name(): by_name[lemma.synset().name()]
                    for lemma in reader.lemmas(word, part)
                }.values()
            )
            for part in PARTS_OF_SPEECH
            for word in reader.all_lemma_names(part)
            if "_" not in word
        }
    irregular = {
        (form, part): lemmas
        for part, name in PARTS_OF_SPEECH.items()
        for form, *lemmas in map(str.split, (source / f"{name}.exc").read_text().splitlines())
    }
    return WordNet(senses, irregular, _licence(source))


def _find(location: Path | None) -> Path | zipfile.Path:
    import nltk

    in_nltk_data = [
        Path(root, "corpora", name) for root in nltk.data.path for name in ("wordnet", "wordnet.zip")
    ]
    for place in [location] if location else [*in_nltk_data, _DEBIAN_FOLDER]:
        folder = zipfile.Path(place, "wordnet/") if place.is_file() and zipfile.is_zipfile(place) else place
        if all((folder / name).is_file() for name in _FILES):
            return folder
    raise AugmentError(f"There is no WordNet {f'in {location}' if location else 'here'}. {_HOW_TO_GET_IT}")


@contextmanager
def _nltk_reader(source: Path | zipfile.Path) -> Iterator[Any]:
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class EnglishReader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the mapping to other languages' wordnets, which needs a download."""

    # NLTK reads only private files on its data path, and wants a `lexnames`, which Debian leaves out.
    with tempfile.TemporaryDirectory() as folder:
        for name in _FILES:
            with (source / name).open("rb") as original, Path(folder, name).open("wb") as copy:
                shutil.copyfileobj(original, copy)
        Path(folder, "lexnames").write_text("".join(f"{n} {n} 0\n" for n in range(_LEXICOGRAPHER_FILES)))
        for file in Path(folder).iterdir():
            file.chmod(0o600)
        nltk.data.path.append(folder)
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The multilingual functions")
                yield EnglishReader(folder, None)
        finally:
            nltk.data.path.remove(folder)


def _tagged_counts(source: Path | zipfile.Path) -> dict[str, int]:
    # NLTK's Lemma.count() searches the file anew for each lemma, and misses keys with a marker such as "(a)".
    lines = map(str.split, (source / "cntlist.rev").read_text().splitlines())
    return {re.sub(r"\(\w+\)", "", key): int(count) for key, _, count in lines}


def _sense(synset: Any, counts: dict[str, int]) -> Sense:
    marked = [
        *synset.usage_domains(),
        *(usage.synset() for lemma in synset.lemmas() for usage in lemma.usage_domains()),
    ]
    return Sense(
        name=synset.name(),
        counts={lemma.name(): counts.get(lemma.key(), 0) for lemma in synset.lemmas()},
        definition=synset.definition(),
        usages=frozenset(usage.lemma_names()[0] for usage in marked),
        is_instance=bool(synset.instance_hypernyms()),
        category=int(synset.lexname()),
    )


def _licence(source: Path | zipfile.Path) -> str:
    """Each data file opens with the notice, on numbered lines that begin with spaces."""
    lines = (source / "data.adv").read_text().splitlines()
    return "".join(re.sub(r"^ +\d+ ", "", line).rstrip() + "\n" for line in lines if line.startswith(" "))
