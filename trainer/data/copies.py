"""Get copies of questions, and passages that do not answer them, from the plugin's augmenter."""

import tempfile
from itertools import islice
from typing import Any

import pyarrow as pa

from trainer.data.loading import load
from trainer.data.plugin import plugin
from trainer.data.questions import ORIGINAL, PASSAGES, SEARCHED, Question, Questions
from trainer.data.writing import to_table

# The search score sets a question's own passage among this many others.
WRONG_PASSAGES = 3
# Of a large set, only a sample of this many questions lends its passages.
_MOST_LENDERS = 2000


def augmented(questions: Questions, lang: str | None = None, **options: Any) -> Questions:
    """The copies that `generate` makes with these options, without the originals. There may be none."""
    with tempfile.TemporaryDirectory() as folder, plugin() as augmenter:
        options["lang"] = augmenter.usable_language(lang)
        result = augmenter.generate(to_table(questions), folder, originals=False, workers=1, **options)
        return load(folder) if result.rows else questions[:0]


def overlaid(
    rows: list[Question], op: str, chosen: list[bool], lang: str | None, seed: int
) -> list[Question]:
    """The rows, each `chosen` one replaced by its copy, where `op` can make one in this language."""
    with plugin() as augmenter:
        usable = augmenter.AugmentOptions(preset="robust", lang=augmenter.usable_language(lang)).usable_ops
    # A row may be a copy or a repeat, so each passes for an original with an id of its own.
    given = Questions.spool(
        row._replace(id=str(number), source_id=str(number), op=ORIGINAL, meta="{}")
        for number, row in enumerate(rows)
        if chosen[number]
    )
    copies = augmented(given, lang, ops=[op], n_aug=1, seed=seed) if given and op in usable else ()
    by_number = {int(copy.source_id): copy for copy in copies}
    return [by_number.get(number, row) for number, row in enumerate(rows)]


def with_wrong_passages(
    questions: Questions,
    *,
    most: int | None = None,
    beside: Questions | None = None,
    unlabelled: pa.Table | None = None,
) -> Questions:
    """The same questions, in order, each with the nearest passages that lack its answer as its `passages`.

    Those come from the questions' own passages, from the questions `beside` them and from `unlabelled` text.
    Only the first `most` of `questions.sample` get any. A list that the data already has is kept.
    """
    wanted = set(questions.sample(most or len(questions)).index["wording"].tolist())
    lending = questions.sample(max(most or len(questions), _MOST_LENDERS))
    if beside is not None:
        lending += beside.originals_or_all.sample(_MOST_LENDERS)
    texts = () if unlabelled is None else filter(None, (text.as_py() for text in unlabelled["context"]))
    with plugin() as augmenter:
        retriever = augmenter.Retriever(
            ((q.context, q.question, "".join(q.golds[:1])) for q in lending), texts
        )

    def listed(question: Question, key: int) -> Question:
        if key not in wanted or not question.spans or len(question.passages) > 1:
            return question
        found = retriever.wrong_passages(question.question, question.context, question.golds)
        others = list(islice(found, WRONG_PASSAGES))
        entries = {PASSAGES: [question.context, *others], SEARCHED: len(retriever)}
        return question.with_meta(**entries) if others else question

    return Questions.spool(map(listed, questions, questions.index["wording"].tolist()))
