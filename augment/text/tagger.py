"""Parts of speech and entities from the spaCy pipeline that --tagger names."""

import hashlib
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from augment.base.errors import AugmentError
from augment.base.terminal import printable
from augment.text.entities import Entity, kind_by_shape
from augment.text.sentences import WORD

# spaCy's memory grows with a text's length, and it refuses a million characters.
_CHUNK_CHARACTERS = 20_000
_LABELS = {
    "person": "PERSON PER",
    "place": "GPE LOC FAC",
    "organisation": "ORG",
    "nationality": "NORP LANGUAGE",
    "date": "DATE",
    "number": "CARDINAL MONEY PERCENT QUANTITY",
    "term": "TIME ORDINAL LAW",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}


class Tags(NamedTuple):
    """`parts` has the universal part of speech of each token that was given one, by where it starts."""

    parts: dict[int, str]
    entities: list[Entity]


class Tagger:
    def __init__(self, model: str, lang: str) -> None:
        import spacy

        try:
            self._pipeline: Any = spacy.load(model, exclude=["parser", "senter", "lemmatizer"])
        except (OSError, ValueError, ImportError, AttributeError, TypeError) as error:
            raise AugmentError(printable(_why_not(model, error))) from None
        if self._pipeline.lang not in (lang, "xx"):
            its_lang = self._pipeline.lang
            raise AugmentError(
                f"--tagger {model} reads {its_lang}. Pass --lang {its_lang}, or another tagger."
            )
        if not self._pipeline.pipe_names:
            raise AugmentError(
                f"--tagger {model} tags nothing. Name a trained pipeline, such as en_core_web_sm."
            )
        meta = self._pipeline.meta
        name = f"{meta['lang']}_{meta['name']} {meta['version']} {_digest(self._pipeline.path)}"
        self.versions = {"spacy": version("spacy"), "tagger": name}

    def tag(self, text: str) -> Tags:
        """One text at a time, since a batch's padding could tip a close call."""
        tags, start = Tags({}, []), 0
        while start < len(text):
            end = start + _CHUNK_CHARACTERS
            if end < len(text):
                end = text.rfind(". ", start, end) + 1 or end
            # Outside a memory zone spaCy remembers every word that it has ever seen.
            with self._pipeline.memory_zone():
                document = self._pipeline(text[start:end])
                # Some segmenters alter the whitespace, and then no offset can be trusted.
                if document.text == text[start:end]:
                    tags.parts.update((start + token.idx, token.pos_) for token in document if token.pos_)
                    tags.entities.extend(filter(None, (_entity(span, start) for span in document.ents)))
            start = end
        return tags


def _entity(span: Any, base: int) -> Entity | None:
    # Slicing a span loses its label, so the label is read first.
    label = span.label_
    if len(span) > 1 and span[0].lower_ in ("the", "a", "an"):
        span = span[1:]
    if len(span) > 1 and span[-1].text in ("'s", "’s", "'"):
        span = span[:-1]
    if not WORD.search(span.text) or span.text != span.text.strip():
        return None
    # A pipeline of the user's own has labels of its own, such as DRUG.
    kind = _KINDS.get(label, label.lower())
    if kind in ("person", "place", "organisation", "nationality", "product"):
        kind = kind_by_shape(span.text) or kind
    return Entity(base + span.start_char, base + span.end_char, kind)


def _why_not(model: str, error: Exception) -> str:
    if "[E050]" not in str(error):
        reason = str(error).strip().partition("\n")[0]
        return f"--tagger {model} is not a spaCy pipeline that can be loaded here: {reason}"
    if not model.isidentifier():
        return f"--tagger {model}: there is no such folder. Check the path."
    return f"--tagger {model} is not installed. Install it with: python -m spacy download {model}"


def _digest(folder: Path | None) -> str:
    """A pipeline that is trained again keeps its name and version."""
    digest = hashlib.sha256()
    for path in sorted(folder.rglob("*")) if folder else ():
        if path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]
