"""Get copies of questions, and passages that do not answer them, from the plugin's augmenter."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from trainer.data.loading import load
from trainer.data.plugin import plugin
from trainer.data.questions import PASSAGES, Question, Questions
from trainer.data.writing import to_table

# The search score sets a question's own passage among this many others.
WRONG_PASSAGES = 3
# Not every `absent` copy is another passage, so more copies are made than are needed.
_ABSENT_COPIES = 8
# Every question that lends its passage is also copied, so a large set lends only a sample of this size.
_MOST_LENDERS = 2000


def augmented(questions: Questions, lang: str | None = None, **options: Any) -> Questions:
    """The copies that `generate` makes with these options, without the originals. There may be none."""
    with tempfile.TemporaryDirectory() as folder, plugin() as augmenter:
        options["lang"] = augmenter.usable_language(lang)
        result = augmenter.generate(to_table(questions), folder, originals=False, workers=1, **options)
        return load(folder) if result.rows else questions[:0]


def with_wrong_passages(
    questions: Questions,
    *,
    most: int | None = None,
    beside: Questions | None = None,
    unlabelled: pa.Table | None = None,
    lang: str | None = None,
) -> Questions:
    """The same questions, in order, each with the nearest passages that lack its answer as its `passages`.

    Those come from the questions' own passages, from the questions `beside` them and from `unlabelled` text.
    Only the first `most` of `questions.sample` get any. A list that the data already has is kept.
    """
    wanted = set(questions.sample(most or len(questions)).index["wording"].tolist())
    lending = questions.sample(max(most or len(questions), _MOST_LENDERS)).index["content"]
    rows = np.flatnonzero(np.isin(questions.index["content"], lending))
    pool = (
        questions[rows] if beside is None else questions[rows] + beside.originals_or_all.sample(_MOST_LENDERS)
    )
    # A retriever searches the whole collection, whichever file a passage came from.
    pooled = Questions.spool(q._replace(id=str(n), domain="all", meta="{}") for n, q in enumerate(pool))
    copies = augmented(pooled, ops=["absent"], n_aug=_ABSENT_COPIES, unlabelled=unlabelled, lang=lang)

    wrong: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for copy in copies:
        made_from = copy.made_from or {}
        number = int(copy.id.partition("-")[0])
        if number < len(rows) and made_from.get("passages") and "question" not in made_from:
            wrong[int(rows[number])][copy.context] = None

    def listed() -> Iterator[Question]:
        for number, (question, key) in enumerate(
            zip(questions, questions.index["wording"].tolist(), strict=True)
        ):
            others = list(wrong[number])[:WRONG_PASSAGES]
            is_wanted = others and key in wanted and len(question.passages) == 1
            yield question.with_meta(**{PASSAGES: [question.context, *others]}) if is_wanted else question

    return Questions.spool(listed())
