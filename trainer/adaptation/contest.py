"""Fit the robust reader and the plain one in the time allowed, and set them against the starting model."""

from dataclasses import dataclass, replace

import pyarrow as pa

from trainer.adaptation.distillation import Distillation
from trainer.adaptation.journal import Journal
from trainer.adaptation.planning import Plan, make_plan, with_searches
from trainer.adaptation.steps import CandidateModel, Steps
from trainer.adaptation.strategy import Strategy
from trainer.adaptation.tuning import merit, never_mute, with_users_rule
from trainer.data.holdout import Split
from trainer.data.passages import without_held_out
from trainer.data.writing import Write
from trainer.options import AdaptOptions
from trainer.scoring.compare import is_clearly_worse
from trainer.scoring.readings import Readings

# The test may run over by this share of --minutes before it is cut to a sample.
_TEST_OVERRUN_SHARE = 0.03


@dataclass(frozen=True)
class Contest:
    """`readings` are those of "start", "plain" and "adapt": on the test if there is one, else held out."""

    start: str
    winner: CandidateModel
    readings: dict[str, Readings]
    # The folds and the held-out questions that there was time for.
    split: Split
    notes: list[str]
    fallbacks: list[str]


def hold_contest(
    given: Split,
    options: AdaptOptions,
    journal: Journal,
    model: str | None,
    unlabelled: pa.Table | None,
    write: Write | None,
) -> Contest:
    text = without_held_out(unlabelled, given.held_out)
    whole = Steps(with_searches(given, text), options, journal, given.held_out)
    plan = Plan.from_json(journal.once("plan", lambda: make_plan(whole, model)))
    # A resumed run may name the same folder by another path.
    plan = plan._replace(model=model or plan.model)
    sizes = plan.sizes
    steps = replace(whole, split=whole.split.reduced_to(sizes.runs, sizes.val))
    journal.say(f"Adapting {plan.model} to {len(given.train):,} questions.")

    start = steps.validate("the starting model", plan.model)
    costs = plan.costs.reading_at(start.seconds_a_question)
    # Each of the two fine-tunes is validated at most twice, and then comes the test.
    validating, testing = 2 * sizes.validation_seconds(costs), sizes.test_seconds(costs)
    half = journal.once("divide the time", lambda: (journal.left - testing) / 2 - validating)
    strategy, base = Strategy(steps, plan, start, text, 2 * half), plan.model
    if options.teaching_model:
        distillation = Distillation(steps, options.teaching_model, start, costs, sizes.rows, text, write)
        base = distillation.run(
            journal.left - testing - 2 * (validating + sizes.runs * sizes.run_seconds(costs))
        )
        strategy.notes += distillation.notes
        half = (journal.left - testing) / 2 - validating
    own = strategy.fit("adapt", base, min(half, journal.left - testing - 2 * validating), robust=True)
    # The machine may have slowed down since it was measured.
    costs = costs.reading_at(own.seconds_a_question)
    left = journal.left - sizes.closing_seconds(costs, testing)
    plain = strategy.fit("the plain fine-tune", plan.model, left, robust=False)
    best, fallbacks = choose(
        *(each._replace(validation=never_mute(each.validation)) for each in (own, plain, start))
    )

    candidates = {
        name: candidate._replace(validation=with_users_rule(candidate.validation, options))
        for name, candidate in {"start": start, "plain": plain, "adapt": best}.items()
    }
    readings = {name: candidate.validation for name, candidate in candidates.items()}
    if whole.split.test:
        latest = costs.reading_at(plain.seconds_a_question)
        seconds = journal.left + _TEST_OVERRUN_SHARE * 60 * options.minutes
        test = whole.split.test.sample(
            journal.once("size the test", lambda: sizes.test_within(seconds, latest))
        )
        readings = {name: steps.test(candidate, test) for name, candidate in candidates.items()}
    return Contest(plan.model, candidates["adapt"], readings, steps.split, strategy.notes, fallbacks)


def choose(*candidates: CandidateModel) -> tuple[CandidateModel, list[str]]:
    """The first, unless a later and simpler one is clearly better. A small lead would mostly be noise."""
    chosen, reasons = candidates[0], []
    for simpler in candidates[1:]:
        if is_clearly_worse(merit(chosen.validation), merit(simpler.validation)):
            reasons.append(f"Kept {simpler.name}, which validated clearly better than {chosen.name}.")
            chosen = simpler
    return chosen, reasons
