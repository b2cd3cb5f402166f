"""SQuAD 1.1 and 2.0, and the tools that borrow its layout: Haystack and Simple Transformers."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from augment.reading.columns import Columns
from augment.reading.layouts.rows import read_row, to_json
from augment.reading.records import Problem, Record

QuestionReader: TypeAlias = Callable[[str, dict[str, Any], Columns], Record | Problem]


def read_article(place: str, article: dict[str, Any], columns: Columns) -> Iterator[Record | Problem]:
    """`{"title": ..., "paragraphs": [...]}`"""
    inherited = _inherited(article, "paragraphs", "article", columns)
    for number, paragraph in enumerate(_as_list(article["paragraphs"]), 1):
        at = f"{place}, paragraph {number}"
        if isinstance(paragraph, dict) and "qas" in paragraph:
            yield from read_paragraph(at, _merged(inherited, paragraph, "article"), columns)
        else:
            yield Problem(at, "", 'the paragraph has no "qas" list of questions', to_json(at, paragraph))


def read_paragraph(
    place: str, paragraph: dict[str, Any], columns: Columns, read_question: QuestionReader = read_row
) -> Iterator[Record | Problem]:
    """`{"context": ..., "qas": [...]}`"""
    inherited = _inherited(paragraph, "qas", "paragraph", columns)
    for number, question in enumerate(_as_list(paragraph["qas"]), 1):
        at = f"{place}, question {number}"
        if isinstance(question, dict):
            yield read_question(at, _merged(inherited, question, "paragraph"), columns)
        else:
            yield Problem(at, "", "the question is not a JSON object", to_json(at, question))


def _as_list(value: Any) -> list[Any]:
    """Some exports give a lone paragraph or question without its list."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def _inherited(parent: dict[str, Any], children: str, level: str, columns: Columns) -> dict[str, Any]:
    """The fields that a parent hands to its questions. Its own id must not pass for theirs."""
    own_id = columns.match(tuple(parent)).id
    return {
        f"{level}_{name}" if name == own_id else name: value
        for name, value in parent.items()
        if name != children and not (name == own_id and value == "")
    }


def _merged(inherited: dict[str, Any], child: dict[str, Any], level: str) -> dict[str, Any]:
    merged = inherited | child
    if len(merged) < len(inherited) + len(child):
        hidden = [name for name in inherited if merged[name] != inherited[name]]
        merged |= {f"{level}_{name}": inherited[name] for name in hidden}
    return merged
