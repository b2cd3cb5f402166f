"""Choose a model's decoder, calibration and threshold on its held-out answers, and say how good it is."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from trainer.data.questions import SEARCHED
from trainer.model.calibration import Calibration, leader
from trainer.model.decoding import Candidate
from trainer.model.reader import threshold_for
from trainer.options import AbstainingOptions, Decoder
from trainer.scoring.readings import Found, Readings
from trainer.scoring.scores import Scores
from trainer.scoring.thresholds import Cases

# Where this share of the user's own questions is unanswerable, their mix is the one to tune for.
_ENOUGH_UNANSWERABLE = 0.1
# Fewer questions with wrong passages than this cannot speak for a larger number that have none.
_ENOUGH_SEARCHABLE = 20
# Where F1 is low, silence wins on the mix. A reader that answers less than this share of a set of answerable
# questions is of no use, so it is made to answer them all.
_FEWEST_ANSWERED = 0.1
# A retriever in use searches about this many passages or more.
_USUAL_COLLECTION = 1000
# On the validation questions of three domains, four times the passages were as tempting as the better of two
# searches. Nothing larger was measured.
_MOST_SEARCHES = 2


def tune(by_decoder: Mapping[Decoder, Readings]) -> tuple[Decoder, Readings]:
    """The decoder that validates best, the first of equals, and its readings with their tuned rule."""
    tuned = {decoder: _with_tuned_rule(readings) for decoder, readings in by_decoder.items()}
    return max(tuned.items(), key=lambda item: merit(item[1]).f1)


def never_mute(readings: Readings) -> Readings:
    """As a reader would be saved. A baseline keeps its best threshold, or it would be too easy to beat."""
    if readings.questions.has_unanswerable or readings.scores_alone().answered.mean() >= _FEWEST_ANSWERED:
        return readings
    return replace(readings, threshold=None)


def with_users_rule(readings: Readings, options: AbstainingOptions) -> Readings:
    """A precision that is out of reach gets the strictest threshold that was measured."""
    if options.precision_target is not None and (precisions := cases_in_use(readings).precisions()):
        threshold = threshold_for(options.precision_target, precisions)
        return replace(readings, threshold=precisions[-1][1] if threshold is None else threshold)
    if options.no_answer is not None:
        return replace(readings, threshold=None if options.no_answer == "never" else options.no_answer)
    return readings


def clean_scores(readings: Readings) -> Scores:
    """On each question's own passage. The reader is made to answer unless some questions have no answer."""
    may_abstain = readings.questions.has_unanswerable
    return (readings if may_abstain else replace(readings, threshold=None)).scores_alone()


def merit(readings: Readings) -> Scores:
    """What models are chosen by: for each question, the mean of its clean F1 and its search score."""
    clean = clean_scores(readings)
    figures = clean.per_question.copy()
    if search := readings.search():
        figures[readings.searchable] = (figures[readings.searchable] + search.scores.per_question) / 2
    return replace(clean, per_question=figures)


def cases_of(readings: Readings) -> Cases:
    """The mix of present and absent answers that the threshold and the calibration are made for."""
    unanswerable = 1 - readings.questions.index["answerable"].mean()
    if unanswerable >= _ENOUGH_UNANSWERABLE or not readings.searchable.any():
        return readings.own_cases()
    if unanswerable or readings.searchable.sum() < min(_ENOUGH_SEARCHABLE, len(readings.found) / 2):
        return readings.search_cases() + readings.own_cases()
    return readings.search_cases()


def cases_in_use(readings: Readings) -> Cases:
    """Those cases, with wrong passages from a small collection made as tempting as a larger one's.

    Each question's most tempting one moves up in rank among them all. Adding logits would not do: a model
    that never learnt to abstain keeps right and wrong passages close under one ceiling.
    """
    rivals = [each.others[leader(each.others)] if each.others else None for each in readings.found]
    leads = np.sort([rival.lead for rival in rivals if rival and math.isfinite(rival.lead)])

    def in_use(found: Found, rival: Candidate | None, searched: int) -> Found:
        if rival is None or not math.isfinite(rival.lead):
            return found
        searches = np.clip(math.sqrt(_USUAL_COLLECTION / searched), 1, _MOST_SEARCHES)
        rank = np.searchsorted(leads, rival.lead) / max(len(leads) - 1, 1)
        return Found([*found.alone, rival._replace(lead=np.quantile(leads, rank ** (1 / searches)))], own=0)

    sizes = (json.loads(question.meta).get(SEARCHED, _USUAL_COLLECTION) for question in readings.questions)
    return cases_of(replace(readings, found=list(map(in_use, readings.found, rivals, sizes))))


def _with_tuned_rule(readings: Readings) -> Readings:
    if not readings.questions.index["answerable"].any():
        # With one kind of case alone, tuning would say "always" or "never".
        return replace(readings, threshold=0.0)
    cases = cases_in_use(readings)
    may_abstain = readings.questions.has_unanswerable or readings.searchable.any()
    threshold = cases.steady_threshold() if may_abstain else None
    return replace(readings, calibration=Calibration.fit(cases.leads, cases.right), threshold=threshold)
