"""`qa-aug preview`: show the edits that `generate` would make, and write nothing."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import pyarrow as pa
from rich.console import Group, RenderableType
from rich.jupyter import JupyterMixin
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from augment.base.errors import AugmentError
from augment.base.terminal import counted, plain, printable, quoted
from augment.commands.highlighting import EXCERPT_CHARACTERS, Mark, excerpt, stretches
from augment.commands.run_options import check_run, open_unlabelled
from augment.commands.summary import unseen_term_lines
from augment.copying.copier import AugmentOptions, Copier, Copy
from augment.copying.pool import gather_pool
from augment.copying.single.rows import questions_of
from augment.corpus.passages import passage_bounds
from augment.ops.passage import Question
from augment.options import OPERATIONS
from augment.reading import Data, ReadOptions, Source, open_source
from augment.reading.options import DEFAULT_OPTIONS
from augment.text.terms import UserTerms, missing_terms

SHOWN_QUESTIONS = 5
ANSWER, REMOVED, ADDED = "bold underline yellow", "red strike", "bold green"


class Preview(Group, JupyterMixin):
    """Passages and their copies, which `rich.print` and a notebook show."""


def preview(
    data: Data,
    *,
    options: AugmentOptions = AugmentOptions(),  # noqa: B008 - frozen
    passages: int = 3,
    unlabelled: Data | None = None,
    read: ReadOptions = DEFAULT_OPTIONS,
) -> Preview:
    """The first passages and their copies, with edits and answers in colour.

    >>> rich.print(preview("train.json", options=AugmentOptions(ops=["sr"], alpha=0.3)))
    """
    if passages < 1:
        raise AugmentError(f"--passages must be 1 or more, not {passages}.")
    legend = Text.assemble(("answer", ANSWER), "  ", ("[-removed-]", REMOVED), "  ", ("{+added+}", ADDED))
    check_run(options, unlabelled)
    terms = UserTerms.read(options)
    with open_source(data, read, bare_passages=options.makes_questions) as source:
        with open_unlabelled(unlabelled, read) as further:
            pool = gather_pool(options, source.batches(), further.batches() if further else ())
        copier = Copier(options, terms, source.first_copy_number, pool)
        parts: list[RenderableType] = [source.report] if source.report.has_findings else []
        parts += [*map(plain, unseen_term_lines(missing_terms(terms.protected, source.batches()))), legend]
        for rows in islice(_passages(source), passages):
            parts += _show_passage(rows, copier.copies(rows), options)
    return Preview(*parts)


def _passages(source: Source) -> Iterator[pa.Table]:
    for table in source.batches():
        for start, stop in pairwise(passage_bounds(table).tolist()):
            yield table.slice(start, stop - start)


def _show_passage(table: pa.Table, copies: list[Copy], options: AugmentOptions) -> Iterator[RenderableType]:
    rows = table.drop_columns("context").to_pylist()
    context = table["context"][0].as_py()
    questions = questions_of(rows)
    answers = [Mark(*answer, ANSWER) for question in questions for answer in question.answers]
    start, end = excerpt(context, [answer.start for answer in answers])

    def framed(text: Text, start: int, end: int) -> Padding:
        return Padding(
            Text.assemble("…" * (start > 0), text, "…" * (end < len(context))), (0, 0, 0, 2), expand=False
        )

    yield Rule(plain(" · ".join(filter(None, (rows[0]["domain"], rows[0]["title"][:60])))), align="left")
    yield from _show_questions(questions, context)
    yield plain("original", "bold")
    yield framed(_with_answers(context, answers, start, end), start, end)
    for copy in copies:
        yield plain(
            f"{copy.op}: {OPERATIONS[copy.op].description if copy.op in OPERATIONS else 'copy'}", "bold"
        )
        is_per_question = copy.op in OPERATIONS and OPERATIONS[copy.op].per_question
        before = {index: _wording(question, context) for index, question in enumerate(questions)}
        changed = [
            question
            for index, question in copy.questions
            if index is None or is_per_question or _wording(question, copy.context) != before[index]
        ]
        for line in _show_questions(changed, copy.context):
            yield Padding(line, (0, 0, 0, 2), expand=False)
        kept = sum(index is not None for index, _ in copy.questions)
        if kept and not is_per_question and (left_out := len(questions) - kept):
            yield plain(
                f"  without {left_out} of the original's {counted(len(questions), 'question')}", "dim"
            )
        if copy.edits:
            marks = [Mark(*span, ANSWER) for span in copy.spans]
            shown = start, end
            if not any(edit.start <= end and edit.end >= start for edit in copy.edits):
                shown = excerpt(context, [copy.edits[0].start])
            yield framed(
                _with_edits(context, marks, copy, shown, hide_cleaning=options.preset == "paper"), *shown
            )
    if missing := options.n_aug - len({copy.number for copy in copies}):
        yield plain(f"{missing} of {options.n_aug} copies could not be made: too little may change.", "dim")


def _wording(question: Question, context: str) -> tuple[str, ...]:
    """A question and its first answer, if it has any."""
    return question.text, *(context[start:end] for start, end in question.answers[:1])


def _show_questions(questions: Sequence[Question], context: str) -> Iterator[Text]:
    for question in questions[:SHOWN_QUESTIONS]:
        text, *answers = _wording(question, context)
        no_answer = "(unanswerable)" if question.labelled else "(unlabelled)"
        answer = (quoted(answers[0]), ANSWER) if answers else no_answer
        yield Text.assemble(("Q ", "bold"), printable(text.strip()[:300]), "  ", answer)
    if len(questions) > SHOWN_QUESTIONS:
        yield plain(f"and {counted(len(questions) - SHOWN_QUESTIONS, 'more question')}", "dim")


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
        if edit.end < position or edit.start > end:
            continue
        # A crop or a move can run past the part that is shown.
        first, last = max(position, edit.start), min(end, edit.end)
        text += _with_answers(context, answers, position, first)
        removed, position = context[first:last], last
        # The paper's preset lower-cases and strips the whole passage, which would bury the real edits.
        if hide_cleaning and _letters(removed) == _letters(edit.text):
            text.append(printable(edit.text))
            continue
        if (edit.start, edit.end) == (0, len(context)):
            text.append("[-…-]", REMOVED)
        elif removed:
            text.append(f"[-{printable(removed)}-]", REMOVED)
        if edit.text:
            added = edit.text[:EXCERPT_CHARACTERS] + "…" * (len(edit.text) > EXCERPT_CHARACTERS)
            text.append(f"{{+{printable(added)}+}}", ADDED)
    return text + _with_answers(context, answers, position, end)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))
