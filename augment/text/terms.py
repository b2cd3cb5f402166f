"""The user's own terms: the files behind --synonyms and --protect, and where their terms occur."""

import csv
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from augment.base.arrays import preceding
from augment.base.errors import AugmentError
from augment.options import AugmentOptions
from augment.text.characters import WHITESPACE, Characters

# A comment starts at a # that begins a line or a word, outside quotes. "C#" and "size #2" are terms.
_SYNONYMS_BEFORE_COMMENT = re.compile(r'(?>"[^"]*"|.)*?(?=^"?#|[\s,;]#(?!\d)|$)')
# A protected term may hold a hashtag, so there the # must stand alone.
_TERM_BEFORE_COMMENT = re.compile(r'(?>"[^"]*"|.)*?(?=^"?#|[\s,;]#\s|$)')
_QUOTED = re.compile(r'"[^"]*"')


@dataclass(frozen=True)
class UserTerms:
    """The contents of both files, which is what a worker on another machine needs."""

    synonyms: dict[str, tuple[str, ...]] = field(default_factory=dict)
    protected: tuple[str, ...] = ()

    @staticmethod
    def read(options: AugmentOptions) -> "UserTerms":
        synonyms = read_synonyms(options.synonyms) if options.synonyms else {}
        return UserTerms(synonyms, read_protected(options.protect) if options.protect else ())


def fold(text: str) -> str:
    """Ignore case and the kind of whitespace or apostrophe, and move no character, as lowering İ would."""
    return re.sub(r"[^\S ]", " ", text.replace("İ", "I").lower().replace("ς", "σ").replace("’", "'"))


def spellings(term: str) -> set[str]:
    """A folded term as it is written, and with its accents composed and decomposed."""
    return set(map(fold, (term, unicodedata.normalize("NFC", term), unicodedata.normalize("NFD", term))))


def read_protected(path: str | os.PathLike) -> tuple[str, ...]:
    """Read one term a line."""
    lines = _lines(_read_text(path, "--protect"), _TERM_BEFORE_COMMENT)
    return tuple(sorted({_tidy(term) for _, line in lines for term in _protected_terms(line)} - {""}))


def missing_terms(terms: Iterable[str], tables: Iterable[pa.Table]) -> tuple[str, ...]:
    """Find the terms that are in no passage and no question of these corpus rows."""
    missing = tuple(terms)
    for table in tables if missing else ():
        texts = [text for name in ("context", "question") for text in pc.unique(table[name]).to_pylist()]
        found = TermFinder(missing).terms_in(Characters(texts))
        if not (missing := tuple(term for term in missing if found.isdisjoint(spellings(term)))):
            break
    return missing


def read_synonyms(path: str | os.PathLike) -> dict[str, tuple[str, ...]]:
    """Read lines of `a, b, c` (all stand for each other) or `a => b, c` (one way), or a JSON object."""
    text = _read_text(path, "--synonyms")
    rules = _json_rules(path, text) if text.lstrip().startswith(("{", "[")) else _line_rules(path, text)
    synonyms: dict[str, list[str]] = {}
    for terms, replacements in rules:
        for term in terms:
            synonyms.setdefault(term, []).extend(other for other in replacements if fold(other) != fold(term))
    if not any(synonyms.values()):
        raise AugmentError(f"{path} holds no synonyms. Write one group a line, such as: car, automobile")
    return {term: tuple(dict.fromkeys(others)) for term, others in synonyms.items() if others}


class TermFinder:
    """Finds terms of one word or several, in any case, but never inside a longer word."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._terms = {spelling for term in terms for spelling in spellings(term)}
        lengths: dict[str, set[int]] = {}
        for term in self._terms:
            lengths.setdefault(term[0], set()).add(len(term))
        self._lengths = {first: sorted(sizes) for first, sizes in lengths.items()}

    def find(self, characters: Characters) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and end of the longest term at each place where there is one."""
        longest = dict(self._occurrences(characters)) if self._terms else {}
        starts, ends = np.array(list(longest.items()), np.int64).reshape(-1, 2).T
        in_one_passage = characters.passage_at(starts) == characters.passage_at(ends)
        return starts[in_one_passage], ends[in_one_passage]

    def terms_in(self, characters: Characters) -> set[str]:
        """The folded terms that occur, those inside a longer term included."""
        return {fold(characters.text[start:end]) for start, end in self._occurrences(characters)}

    def _occurrences(self, characters: Characters) -> Iterator[tuple[int, int]]:
        """In order of their starts, and then from the shortest to the longest."""
        text, letter = fold(characters.text), characters.spaced_letters()
        is_edge = characters.starts_cluster & ~(letter & preceding(letter))
        for start in np.flatnonzero(is_edge & ~characters.are(WHITESPACE)).tolist():
            for length in self._lengths.get(text[start], ()):
                end = start + length
                if end < len(text) and text[start:end] in self._terms and is_edge[end]:
                    yield start, end


def _protected_terms(line: str) -> list[str]:
    """A comma is part of the term, unless the line is a spreadsheet's row of quoted cells."""
    return _cells(line) if line.startswith('"') and line.endswith('"') else [line]


def _cells(line: str) -> list[str]:
    """A spreadsheet that parts cells by tabs or semicolons leaves the commas inside them unquoted."""
    unquoted = _QUOTED.sub("", line)
    # The character beside a quoted cell is the separator for certain.
    beside_quotes = "".join(re.findall(r'[,;\t](?= *")|(?<=")[,;\t]', _QUOTED.sub('""', line)))
    separator = next((each for each in "\t;" if each in (beside_quotes or unquoted)), ",")
    if separator == "," and unquoted == line:
        return re.split("[,，、]", line)
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _as_typed(line: str) -> str:
    """Undo a spreadsheet's quotes around a whole rule in one cell, or around the cell with the arrow."""
    if _QUOTED.fullmatch(line.replace('""', "")):
        return _cells(line)[0]
    if "=>" in line and "=>" not in _QUOTED.sub("", line):
        return ",".join(cell if "=>" in cell else f'"{cell}"' for cell in _cells(line))
    return line


def _line_rules(path: str | os.PathLike, text: str) -> Iterator[tuple[list[str], list[str]]]:
    for number, line in _lines(text, _SYNONYMS_BEFORE_COMMENT):
        if not line.strip('",; \t'):
            continue
        sides = [
            [_tidy(term) for term in _cells(side.strip()) if term.strip()]
            for side in _as_typed(line).split("=>")
        ]
        if len(sides) > 2 or not all(sides) or sum(map(len, sides)) < 2:
            raise AugmentError(
                f"{path}, line {number}: cannot read {line!r} as synonyms. "
                "Write 'car, automobile', or 'car => automobile' for one way only."
            )
        yield sides[0], sides[-1]


def _json_rules(path: str | os.PathLike, text: str) -> Iterator[tuple[list[str], list[str]]]:
    example = 'Write an object such as {"car": ["automobile"]}.'
    try:
        entries = json.loads(text)
    except RecursionError:
        raise AugmentError(f"{path} is nested too deeply to be a list of synonyms. {example}") from None
    except ValueError as error:
        raise AugmentError(f"{path} is not valid JSON: {error}. {example}") from error
    if not isinstance(entries, dict):
        raise AugmentError(f"{path} holds a JSON list. {example}")
    for term, others in entries.items():
        if not isinstance(others, list) or not all(isinstance(t, str) and t.strip() for t in [term, *others]):
            raise AugmentError(f"{path}: the entry for {term!r} is not a list of terms. {example}")
        yield [_tidy(term)], [_tidy(other) for other in others]


def _read_text(path: str | os.PathLike, option: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except OSError as error:
        raise AugmentError(f"Cannot read {path}, given as {option}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise AugmentError(f"{path}, given as {option}, is not UTF-8. Save it as UTF-8.") from error


def _lines(text: str, before_comment: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        # A spreadsheet pads each row with separators, and writes an empty row as nothing else.
        if content := before_comment.findall(line.strip())[0].strip(" \t,;"):
            yield number, content


def _tidy(term: str) -> str:
    return " ".join(term.split())
