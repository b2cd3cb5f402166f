"""Write corpus rows as SQuAD, JSON Lines or MRQA.

Each question also carries the corpus's other columns, which other tools ignore and our readers take back.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias

import orjson

from augment.reading import ReadReport
from augment.reading.columns import CORPUS_COLUMNS

Row: TypeAlias = dict[str, Any]

_TOKEN = re.compile(r"\w+|[^\w\s]")


def as_jsonl(rows: Iterable[Row], _: ReadReport) -> Iterator[bytes]:
    return (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def as_squad(rows: Iterable[Row], report: ReadReport) -> Iterator[bytes]:
    """One paragraph a line, so that the document is never in memory as a whole."""
    is_v2 = any(file.unanswerable for file in report.inputs)
    yield b'{"version":%b,"data":[' % (b'"v2.0"' if is_v2 else b'"1.1"')
    for article_number, (title, article) in enumerate(groupby(rows, itemgetter("title"))):
        yield b'%b\n{"title":%b,"paragraphs":[' % (b"," if article_number else b"", orjson.dumps(title))
        for number, (context, questions) in enumerate(groupby(article, itemgetter("context"))):
            paragraph = {"context": context, "qas": [_squad_question(row, is_v2) for row in questions]}
            yield (b",\n" if number else b"\n") + orjson.dumps(paragraph)
        yield b"]}"
    yield b"]}\n"


def as_mrqa(rows: Iterable[Row], report: ReadReport) -> Iterator[bytes]:
    dataset = "+".join(dict.fromkeys(file.domain for file in report.inputs))
    yield orjson.dumps({"header": {"dataset": dataset, "split": "train"}}, option=orjson.OPT_APPEND_NEWLINE)
    for (title, context), questions in groupby(rows, itemgetter("title", "context")):
        tokens = _tokens(context)
        starts = [start for _, start in tokens]
        qas = [_mrqa_question(row, starts) for row in questions]
        passage = {"title": title, "context": context, "context_tokens": tokens, "qas": qas}
        yield orjson.dumps(passage, option=orjson.OPT_APPEND_NEWLINE)


def _answers(row: Row) -> Iterator[tuple[str, int]]:
    return zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)


def _squad_question(row: Row, is_v2: bool) -> Row:
    answers = [{"text": text, "answer_start": start} for text, start in _answers(row)]
    question = {"id": row["id"], "question": row["question"], "answers": answers}
    if is_v2 and row["labelled"]:
        question["is_impossible"] = not answers
    return question | {name: row[name] for name in ("aliases", *CORPUS_COLUMNS)}


def _mrqa_question(row: Row, token_starts: list[int]) -> Row:
    detected = []
    for text, start in _answers(row):
        end = start + len(text) - 1  # MRQA's ends are inclusive
        first_visible = end + 1 - len(text.lstrip())
        token_span = [bisect_right(token_starts, position) - 1 for position in (first_visible, end)]
        detected.append({"text": text, "char_spans": [[start, end]], "token_spans": [token_span]})
    return {
        "qid": row["id"],
        "question": row["question"],
        "question_tokens": _tokens(row["question"]),
        "answers": row["answers"]["text"] + row["aliases"],
        "detected_answers": detected,
        **{name: row[name] for name in CORPUS_COLUMNS},
    }


def _tokens(text: str) -> list[tuple[str, int]]:
    return [(match.group(), match.start()) for match in _TOKEN.finditer(text)]
