"""Before any training: give held-out questions wrong passages, choose the model, and size the work."""

from dataclasses import replace
from typing import Any, NamedTuple

import pyarrow as pa

from trainer.adaptation.budget import Sizes, fewest_minutes, full_run, reading_seconds
from trainer.adaptation.courses import Course, course_for
from trainer.adaptation.distillation import generator_fits
from trainer.adaptation.speed import Costs, Scoring, measure
from trainer.adaptation.steps import Steps
from trainer.data.copies import with_wrong_passages
from trainer.data.holdout import Fold, Split
from trainer.errors import TrainerError
from trainer.model.pretrained import relative_cost
from trainer.options import BEST_READER, QUICK_READER

# Only this share of --minutes is planned. The remainder covers what no estimate does.
USABLE_SHARE = 0.95
# A question among wrong passages costs four readings, and this many give a search score to a few points.
_MOST_SEARCHED = 250
# With time for fewer rows in one run, the quicker model is the better choice.
_ENOUGH_ROWS = 384
# A teacher and its questions take this share of the time.
_TEACHING_SHARE = 0.5


class Plan(NamedTuple):
    model: str
    course: Course
    costs: Costs
    sizes: Sizes

    @classmethod
    def from_json(cls, entry: Any) -> "Plan":
        model, course, costs, sizes = entry
        return cls(model, Course(*course), Costs(*costs), Sizes(*sizes))


def with_searches(split: Split, unlabelled: pa.Table | None) -> Split:
    """The split, with wrong passages beside the own passage of its held-out questions."""
    options: dict[str, Any] = {"most": _MOST_SEARCHED, "unlabelled": unlabelled}
    val, folds = with_wrong_passages(split.val, beside=split.train, **options), []
    for fold in split.folds:
        folds.append(Fold(fold.train, val[: len(fold.val)]))
        val = val[len(fold.val) :]
    test = split.test and with_wrong_passages(split.test, beside=split.train, **options)
    return replace(split, folds=folds, test=test)


def make_plan(steps: Steps, model: str | None) -> Plan:
    """Without a `model`, take the best reader where there is time to fit it, and else a quicker one."""
    split, journal, teacher = steps.split, steps.journal, steps.options.teaching_model
    folds, share = len(split.folds), 1 - _TEACHING_SHARE * bool(teacher)
    # Two folds are the fewest with which every question is learnt by some run.
    fewest_runs = min(2, folds)
    for name in [model] if model else [BEST_READER, QUICK_READER]:
        val, test = map(Scoring, (split.val, split.test), reading_seconds(share * journal.left))
        costs, row_tokens, validated, tested = measure(name, split.train, val, test, **steps.options.running)
        course = course_for(steps.reader(name), split.val.sample(validated), steps.options.lang)
        rows = full_run(course.tokens, len(split.folds[0].train), row_tokens)
        wanted = Sizes(validated, tested, folds if folds > 1 else course.runs, rows)
        sizes = wanted.within(share * journal.left, costs, fewest_runs)
        if sizes and sizes.rows >= min(_ENOUGH_ROWS, rows):
            break
    if not sizes:
        wanted = wanted._replace(val=len(split.val), test=len(split.test or ()))
        needed = fewest_minutes(wanted, costs, fewest_runs, share * USABLE_SHARE, journal.spent)
        raise TrainerError(
            f"--minutes {steps.options.minutes:g} is too short for {name} and this data on this machine. "
            f"Allow {needed} or more, or give a smaller --model."
        )
    if teacher:
        # These refuse a wrong name, which should not have to wait for the first fine-tune.
        relative_cost(teacher, name)
        generator_fits(steps)
    return Plan(name, course, costs, sizes)
