"""`qa-aug preview`: show the edits that `generate` would make, and write nothing."""

from collections.abc import Iterator
from itertools import islice, pairwise

import pyarrow as pa
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from augment.copies import Augmenter, AugmentOptions, Copy
from augment.errors import AugmentError
from augment.highlighting import Mark, excerpt, stretches
from augment.options import OPERATION_NAMES
from augment.reading import Data, ReadOptions, Source, open_source
from augment.reading.options import DEFAULT_OPTIONS
from augment.rows import highest_copy_number, passage_bounds
from augment.terminal import counted, plain, printable, quoted

SHOWN_QUESTIONS = 5
ANSWER, REMOVED, ADDED = "bold underline yellow", "red strike", "bold green"


def preview(
    data: Data,
    *,
    options: AugmentOptions = AugmentOptions(),  # noqa: B008 - frozen
    passages: int = 3,
    read: ReadOptions = DEFAULT_OPTIONS,
) -> RenderableType:
    """The first passages and their copies, with edits and answers in colour.

    >>> rich.print(preview("train.json", options=AugmentOptions(ops=["sr"], alpha=0.3)))
    """
    if passages < 1:
        raise AugmentError(f"--passages must be 1 or more, not {passages}.")
    legend = Text.assemble(("answer", ANSWER), "  ", ("[-removed-]", REMOVED), "  ", ("{+added+}", ADDED))
    with open_source(data, read) as source:
        augmenter = Augmenter(options, first_number=max(map(highest_copy_number, source.batches())) + 1)
        parts: list[RenderableType] = [source.report, legend] if source.report.has_findings else [legend]
        for rows in islice(_passages(source), passages):
            parts += _show_passage(rows, augmenter.copies(rows), options)
    return Group(*parts)


def _passages(source: Source) -> Iterator[pa.Table]:
    for table in source.batches():
        for start, stop in pairwise(passage_bounds(table).tolist()):
            yield table.slice(start, stop - start)


def _show_passage(table: pa.Table, copies: list[Copy], options: AugmentOptions) -> Iterator[RenderableType]:
    rows = table.drop_columns("context").to_pylist()
    context = table["context"][0].as_py()
    answers = [
        Mark(start, start + len(text), ANSWER)
        for row in rows
        for text, start in zip(row["answers"]["text"], row["answers"]["answer_start"], strict=True)
    ]
    start, end = excerpt(context, [answer.start for answer in answers])

    def framed(text: Text) -> Padding:
        return Padding(
            Text.assemble("…" * (start > 0), text, "…" * (end < len(context))), (0, 0, 0, 2), expand=False
        )

    yield Rule(plain(" · ".join(filter(None, (rows[0]["domain"], rows[0]["title"][:60])))), align="left")
    for row in rows[:SHOWN_QUESTIONS]:
        no_answer = "unanswerable" if row["labelled"] else "unlabelled"
        answer = (quoted(row["answers"]["text"][0]), ANSWER) if row["answers"]["text"] else f"({no_answer})"
        yield Text.assemble(("Q ", "bold"), printable(row["question"].strip()[:300]), "  ", answer)
    if len(rows) > SHOWN_QUESTIONS:
        yield plain(f"and {counted(len(rows) - SHOWN_QUESTIONS, 'more question')}", "dim")
    yield plain("original", "bold")
    yield framed(_with_answers(context, answers, start, end))
    for copy in copies:
        yield plain(f"{copy.op}: {OPERATION_NAMES.get(copy.op, 'copy')}", "bold")
        yield framed(
            _with_edits(context, answers, copy, (start, end), hide_cleaning=options.preset == "paper")
        )
    if missing := options.n_aug - len(copies):
        yield plain(f"{missing} of {options.n_aug} copies could not be made: too little may change.", "dim")


def _with_answers(context: str, answers: list[Mark], start: int, end: int) -> Text:
    pieces = stretches(context, answers, start, end)
    return Text.assemble(*((printable(text), " ".join(kinds)) for text, kinds in pieces))


def _with_edits(
    context: str, answers: list[Mark], copy: Copy, shown: tuple[int, int], *, hide_cleaning: bool
) -> Text:
    """Edits are bracketed as well as coloured, so that they can be seen in a pipe or a log."""
    position, end = shown
    text = Text()
    for edit in copy.edits:
        if edit.start < position or edit.end > end:
            continue
        text += _with_answers(context, answers, position, edit.start)
        removed, position = context[edit.start : edit.end], edit.end
        # The paper's preset lower-cases and strips the whole passage, which would bury the real edits.
        if hide_cleaning and _letters(removed) == _letters(edit.text):
            text.append(printable(edit.text))
            continue
        if removed:
            text.append(f"[-{printable(removed)}-]", REMOVED)
        if edit.text:
            text.append(f"{{+{printable(edit.text)}+}}", ADDED)
    return text + _with_answers(context, answers, position, end)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
