"""`qa-train stress`: score a reader on changed copies of its questions, and among wrong passages."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np

from trainer.data.copies import augmented, with_wrong_passages
from trainer.data.loading import Data, Loader, ReadOptions
from trainer.data.plugin import plugin
from trainer.data.questions import PASSAGES, Questions
from trainer.display import say
from trainer.errors import TrainerError
from trainer.files import AnyPath, write_text
from trainer.keywords import StressKeywords
from trainer.options import AnswerOptions, StressOptions, checked
from trainer.scoring.coverage import Coverage
from trainer.scoring.evaluate import caveats, held_out_from, let_abstain, load_reader, page_title
from trainer.scoring.intervals import Estimate
from trainer.scoring.outputs import PAGE_SUFFIXES, claimed_output
from trainer.scoring.readings import Readings
from trainer.scoring.report.page import readings_page
from trainer.scoring.robustness import Change, Robustness
from trainer.scoring.scores import Scores

# The copies of this operation have no answer, so they give a rate of false answers in place of an F1.
_ABSENT = "absent"
# Wrong passages are also sought in those of this many questions beyond the sample.
_FURTHER_QUESTIONS = 2000


def stress(
    data: Data,
    *,
    model: AnyPath,
    report: AnyPath | None = None,
    overwrite: bool = False,
    read: ReadOptions | None = None,
    progress: bool = False,
    **options: Unpack[StressKeywords],
) -> Robustness:
    """Measure F1 under each operation, the search score, false answers, and precision against coverage.

    It uses a fixed `sample` of the labelled questions. `report` names an HTML page to write.

    >>> stress("val.json", model="reader").operations["decoy"].difference
    """
    given = checked(StressOptions, options)
    descriptions = _operations(given)
    loader = Loader(read, progress)
    labelled = _distinct(loader.labelled(data, "a stress test").originals_or_all)
    size = len(labelled) if given.sample == "all" else given.sample
    sample = labelled.sample(size)
    with claimed_output(report, PAGE_SUFFIXES, loader, model, overwrite) as page:
        reader = load_reader(model, given.model_dump(include=set(AnswerOptions.model_fields)))
        notes = caveats(reader.name, sample) + let_abstain(reader)

        def readings_of(questions: Questions, name: str) -> Readings:
            if progress:
                say(f"Answering {len(questions):,} questions: {name}.")
            return Readings.of(reader, questions, given.lang, progress)

        copies, skipped = _copies(sample, list(descriptions), given)
        further = labelled.sample(size + _FURTHER_QUESTIONS)[size:]
        listed = with_wrong_passages(sample, beside=further)
        originals = readings_of(listed, "as they are, and on wrong passages")
        absent = readings_of(copies.pop(_ABSENT), descriptions[_ABSENT]) if _ABSENT in copies else None

        threshold = originals.threshold if labelled.has_unanswerable else None
        before = replace(originals, threshold=threshold).scores_alone()
        changes = {}
        for op, questions in copies.items():
            after = replace(readings_of(questions, descriptions[op]), threshold=threshold).scores_alone()
            changes[op] = _change(descriptions[op], before, after)

        search = _search(originals)
        result = Robustness(
            sampled=len(sample),
            total=len(labelled),
            threshold=originals.threshold,
            made_to_answer=not labelled.has_unanswerable,
            f1=_mean(before.per_question[:, 0], sample),
            operations=changes,
            skipped=skipped,
            search=search,
            false_answers=_false_answers(originals, absent),
            precision=Coverage.of(originals).settings(),
            notes=(*notes, *_search_notes(search, sample)),
        )
        if page:
            title, held_out = page_title(reader.name, sample), held_out_from(reader.name, sample)
            write_text(page, readings_page(originals, title, result.notes, held_out=held_out, stress=result))
    return result


def _operations(given: StressOptions) -> dict[str, str]:
    """Those to try, each with its description. A new question has no original to compare it with."""
    with plugin() as augmenter:
        usual = {
            op: each.description for op, each in augmenter.OPERATIONS.items() if not each.makes_questions
        }
        asked = usual if given.ops is None else augmenter.AugmentOptions(ops=given.ops).op_names
    if unfit := [op for op in asked if op not in usual]:
        raise TrainerError(f"{unfit[0]} makes new questions, which have no original. Take it out of --ops.")
    return {op: usual[op] for op in asked}


def _distinct(questions: Questions) -> Questions:
    """One question of each wording on a passage, since that is what pairs a copy with its original."""
    _, first = np.unique(questions.index["wording"], return_index=True)
    return questions[np.sort(first)]


def _copies(
    sample: Questions, ops: list[str], given: StressOptions
) -> tuple[dict[str, Questions], dict[str, str]]:
    """Each operation's copies, at most one a question; and for an operation that gives none, the reason."""
    alone = Questions.spool(question.with_meta(**{PASSAGES: None}) for question in sample)
    unchanged = {(question.context, question.question) for question in sample}
    language = {"lang": given.lang} if given.lang else {}
    copies, skipped = {}, {}
    for op in ops:
        if not _suits(op, language):
            skipped[op] = f"not available for --lang {given.lang}"
            continue
        made = augmented(alone, ops=[op], n_aug=1, seed=given.seed, **language)
        # A passage is copied with all of its questions, of which an operation may have changed only some.
        if made := made[np.array([(copy.context, copy.question) not in unchanged for copy in made], bool)]:
            copies[op] = made
        else:
            skipped[op] = "nothing to change in this data, or not in its language"
    return copies, skipped


def _suits(op: str, language: Mapping[str, str]) -> bool:
    with plugin() as augmenter:
        try:
            augmenter.AugmentOptions(ops=[op], **language)
        except augmenter.AugmentError:
            return False
    return True


def _change(description: str, before: Scores, after: Scores) -> Change:
    f1_of = dict(zip(before.questions.index["wording"], before.per_question[:, 0], strict=True))
    original_f1 = np.array([f1_of[wording] for wording in after.questions.index["wording"]])
    return Change(
        description, after, original_f1, _mean(after.per_question[:, 0] - original_f1, after.questions)
    )


def _search(originals: Readings) -> dict[str, Estimate]:
    if (search := originals.search()) is None:
        return {}
    score, f1 = (each.per_question[:, 0] for each in (search.scores, search.present))
    parts = {"score": score, "f1": f1, "silent": search.silent}
    return {name: _mean(values, search.present.questions) for name, values in parts.items()}


def _search_notes(search: Mapping[str, Estimate], sample: Questions) -> list[str]:
    answerable, searched = sample.index["answerable"].sum(), search["score"].questions if search else 0
    note = (
        f"The search score leaves out {answerable - searched:,} of {answerable:,} answerable questions, "
        "for which no other passage was found to lack the answer."
    )
    return [note] if searched < answerable else []


def _false_answers(originals: Readings, absent: Readings | None) -> dict[str, Estimate]:
    rates = {}
    if search := originals.search():
        rates["wrong passages"] = _mean(100 - search.silent, search.present.questions)
    if absent:
        rates["absent copies"] = _mean(100.0 * absent.scores_alone().answered, absent.questions)
    if (rows := ~originals.questions.index["answerable"]).any():
        answered = originals.scores().answered[rows]
        rates["unanswerable questions"] = _mean(100.0 * answered, originals.questions[rows])
    return rates


def _mean(values: np.ndarray, questions: Questions) -> Estimate:
    return Estimate.of(values, questions.index["passage"])
