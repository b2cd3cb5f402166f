"""Gather what the page shows, from a model's readings or from bare predictions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from trainer.data.plugin import plugin
from trainer.model.calibration import Calibration
from trainer.scoring.coverage import Coverage
from trainer.scoring.intervals import MIN_PASSAGES, Estimate
from trainer.scoring.readings import Readings
from trainer.scoring.report.examples import AnsweredQuestion, examples_of
from trainer.scoring.report.outcomes import (
    SHOWN_LABEL_ERRORS,
    Outcome,
    likely_label_errors,
    located,
    outcomes_of,
    worst_first,
)
from trainer.scoring.report.plots import precision_curve, reliability
from trainer.scoring.report.slices import slices_of
from trainer.scoring.robustness import Change, Robustness
from trainer.scoring.scores import RIGHT_F1, Scores
from trainer.scoring.thresholds import calibration_error

_SHOWN_COPIES = 5


def readings_page(
    readings: Readings,
    title: str,
    notes: Sequence[str] = (),
    *,
    held_out: np.ndarray | bool | None = True,
    stress: Robustness | None = None,
) -> str:
    """The page's HTML. `held_out` marks the questions that the reader never trained on; None if unknown."""
    scores = readings.scores()
    outcomes, coverage = outcomes_of(scores), Coverage.of(readings)
    unmet = np.full(scores.count, True if held_out is None else held_out)
    suspects = likely_label_errors(scores, outcomes, unmet)
    cases, search = coverage.cases, readings.search()
    return _render(
        scores,
        outcomes,
        title=title,
        notes=notes,
        search=search,
        with_lists=sum(bool(each.others) for each in readings.found),
        search_score=search and _estimate(search.scores, 0),
        settings=coverage.settings(),
        precision_curve=precision_curve(cases),
        reliability=reliability(cases, readings.calibration),
        is_calibrated=readings.calibration != Calibration(),
        calibration_error=calibration_error(cases.chances(readings.calibration), cases.right),
        suspects=examples_of(scores, outcomes, suspects[:SHOWN_LABEL_ERRORS]),
        suspect_count=len(suspects),
        not_held_out=int((~unmet).sum()),
        is_training_unknown=held_out is None,
        **(_stress_values(stress) if stress else {}),
    )


def predictions_page(scores: Scores, predictions: Iterable[str | None], title: str) -> str:
    """The page's HTML, without the parts that need a model's scores."""
    scores = replace(scores, best_answers=list(map(located, predictions, scores.questions)))
    return _render(scores, outcomes_of(scores), title=title, notes=scores.notes, from_predictions=True)


def _render(scores: Scores, outcomes: list[Outcome], **values: object) -> str:
    counts = Counter(outcomes)
    lost = {each: (100 - scores.per_question[np.array(outcomes) == each, 0]).sum() for each in counts}
    with plugin() as pages:
        return pages.render_page(
            __package__,
            scores=scores,
            f1=_estimate(scores, 0),
            em=_estimate(scores, 1),
            silence=100 * float((~scores.questions.index["answerable"]).mean()),
            outcomes=[(each, counts[each], lost[each] / scores.count) for each in Outcome if each in counts],
            slices=slices_of(scores),
            examples=examples_of(scores, outcomes, worst_first(scores, outcomes)),
            min_passages=MIN_PASSAGES,
            right_f1=RIGHT_F1,
            **values,
        )


def _stress_values(stress: Robustness) -> dict[str, object]:
    changes = stress.operations
    ends = [end for change in changes.values() for end in change.difference[:3] if end is not None]
    return {
        "stress": stress,
        "change_scale": (min([-1, *ends]), max([1, *ends])),
        "broken": {op: _worst_copies(change) for op, change in changes.items()},
    }


def _worst_copies(change: Change) -> list[tuple[AnsweredQuestion, float]]:
    """The copies that are wrong where their original was right, each with the original's F1."""
    f1 = change.copies.per_question[:, 0]
    losses, broken = change.original_f1 - f1, (change.original_f1 >= RIGHT_F1) & (f1 < RIGHT_F1)
    rows = [row for row in np.argsort(-losses, kind="stable").tolist() if broken[row]][:_SHOWN_COPIES]
    examples = examples_of(change.copies, outcomes_of(change.copies), rows)
    return list(zip(examples, change.original_f1[rows].tolist(), strict=True))


def _estimate(scores: Scores, metric: int) -> Estimate:
    return Estimate.of(scores.per_question[:, metric], scores.questions.index["passage"])
