"""The user's own terms: the files behind --synonyms and --protect, and where their terms occur."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from augment.base.arrays import preceding
from augment.base.errors import AugmentError
from augment.options import AugmentOptions
from augment.text.characters import WHITESPACE, Characters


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
    """Ignore case and the kind of whitespace, and move no character. Only İ grows when it is lowered."""
    return re.sub(r"[^\S ]", " ", text.replace("İ", "I").lower().replace("ς", "σ"))


def read_protected(path: str | os.PathLike) -> tuple[str, ...]:
    """Read one term a line."""
    return tuple(sorted({_tidy(line) for _, line in _lines(_read_text(path, "--protect"))}))


def read_synonyms(path: str | os.PathLike) -> dict[str, tuple[str, ...]]:
    """Read lines of `a, b, c` (all stand for each other) or `a => b, c` (one way), or a JSON object."""
    text = _read_text(path, "--synonyms")
    rules = _json_rules(path, text) if text.lstrip().startswith("{") else _line_rules(path, text)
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
        self._terms = {fold(term) for term in terms}
        lengths: dict[str, set[int]] = {}
        for term in self._terms:
            lengths.setdefault(term[0], set()).add(len(term))
        self._lengths = {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}

    def find(self, characters: Characters) -> tuple[np.ndarray, np.ndarray]:
        """Return the start and end of the longest term at each place where there is one."""
        found = list(self._occurrences(characters)) if self._terms else []
        starts, ends = np.array(found, np.int64).reshape(-1, 2).T
        in_one_passage = characters.passage_at(starts) == characters.passage_at(ends)
        return starts[in_one_passage], ends[in_one_passage]

    def _occurrences(self, characters: Characters) -> Iterator[tuple[int, int]]:
        text, letter = fold(characters.text), characters.spaced_letters()
        is_edge = characters.starts_cluster & ~(letter & preceding(letter))
        for start in np.flatnonzero(is_edge & ~characters.are(WHITESPACE)).tolist():
            for length in self._lengths.get(text[start], ()):
                end = start + length
                if end < len(text) and text[start:end] in self._terms and is_edge[end]:
                    yield start, end
                    break


def _line_rules(path: str | os.PathLike, text: str) -> Iterator[tuple[list[str], list[str]]]:
    for number, line in _lines(text):
        separator = "\t" if "\t" in line and "=>" not in line else "[,，、]"
        sides = [
            [_tidy(term) for term in re.split(separator, side) if term.strip()] for side in line.split("=>")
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
    except ValueError as error:
        raise AugmentError(f"{path} is not valid JSON: {error}. {example}") from error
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


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            yield number, line.strip()


def _tidy(term: str) -> str:
    return " ".join(term.split())
