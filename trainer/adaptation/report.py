"""Make the record of an `adapt` run: what it did, and its three models' scores side by side."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from trainer.adaptation.contest import Contest
from trainer.adaptation.steps import CandidateModel
from trainer.adaptation.tuning import cases_of, clean_scores
from trainer.data.holdout import Split
from trainer.data.questions import Questions
from trainer.model import folder as files
from trainer.options import AdaptOptions
from trainer.scoring.compare import compare_scores
from trainer.scoring.evaluate import count_met
from trainer.scoring.intervals import bootstrap
from trainer.scoring.readings import Readings
from trainer.scoring.report.page import readings_page
from trainer.scoring.scores import Scores
from trainer.scoring.thresholds import calibration_error


def record_of(contest: Contest, given: Split, options: AdaptOptions, seconds: float) -> dict[str, Any]:
    sources = [name for name in (contest.start, options.teaching_model) if name]
    validated = contest.split.val
    names = {name: files.public_name(getattr(options, name)) for name in ("teacher", "generator")}
    return {
        "stage": "adapt",
        "model": files.public_name(contest.start),
        "options": options.model_dump() | names,
        "train": given.train.domains,
        "questions": {"validation": len(given.val), "test": len(given.test or ())},
        "leaks": asdict(given.leaks),
        "met_before": _met_before(sources, contest.split),
        "recipe": [*contest.notes, *_about_abstaining(contest.winner, options)],
        "fallbacks": contest.fallbacks,
        "validation": clean_scores(contest.winner.validation).to_dict()
        | {"chose_checkpoint": len(validated)},
        "scored_on": "test" if given.test else "validation",
        "folds": len(contest.split.folds),
        **_side_by_side(contest.readings),
        "seconds": round(seconds),
        **files.inherited_keys(
            sources, {"selection_keys": validated.keys, "training_keys": given.train.keys}
        ),
    }


def _side_by_side(readings: Mapping[str, Readings]) -> dict[str, Any]:
    """The part of the record that compares "start", "plain" and "adapt" on the same questions."""
    clean = {name: clean_scores(each) for name, each in readings.items()}
    searches = {name: search for name, each in readings.items() if (search := each.search())}
    models: dict[str, Any] = {}
    for name, each in readings.items():
        figures, cases = clean[name].to_dict(), cases_of(each)
        models[name] = {
            key: figures[key] for key in figures.keys() - {"missing", "chose_checkpoint", "notes"}
        }
        models[name] = dict(sorted(models[name].items())) | _intervals(
            clean[name], "f1_interval", "em_interval"
        )
        models[name]["answered"] = 100 * float(each.scores_alone().answered.mean())
        models[name]["calibration_error"] = calibration_error(cases.chances(each.calibration), cases.right)
        if searches:
            models[name]["search"] = {
                **searches[name].to_dict(),
                **_intervals(searches[name].scores, "interval"),
            }
    gains = {}
    for name in ("start", "plain"):
        gains[name] = compare_scores([clean[name]], [clean["adapt"]]).overall.to_dict()
        if searches:
            gain = compare_scores([searches[name].scores], [searches["adapt"].scores]).overall
            gains[name] |= {"search": gain.f1._asdict(), "search_verdict": gain.verdict}
    index = readings["adapt"].questions.index
    silence = 100 * float((~index["answerable"]).mean())
    return {"models": models, "gains": gains, "silent_f1": silence, "passages": len(set(index["passage"]))}


def report_page(readings: Readings, record: Mapping[str, Any]) -> str:
    """Where the saved reader fails, on the questions that its table was scored on."""
    if record["scored_on"] == "test":
        return readings_page(readings, "The adapted reader on the test questions")
    notes = ["Optimistic: these questions also chose the model, its threshold and its calibration."]
    if record["folds"] > 1:
        notes.append("Each answer is that of the averaged run which was not trained on its question.")
    return readings_page(readings, "The adapted reader on held-out questions", notes)


def _about_abstaining(chosen: CandidateModel, options: AdaptOptions) -> list[str]:
    reached = max((precision for precision, _ in chosen.settings["precisions"]), default=0)
    if options.precision_target and options.precision_target > reached:
        return [f"The precision target was out of reach: validation gave {reached:g} at most."]
    if chosen.validation.threshold is None and options.no_answer is None:
        return [
            "It never abstains: no wrong passages were found, or it could not tell them from the right ones."
        ]
    return []


def _met_before(models: list[str], split: Split) -> dict[str, int]:
    """How many held-out questions the given models already know, by their own records."""

    def met(questions: Questions | None, *roles: str) -> int:
        return (
            max(count_met(model, questions, role) for model in models for role in roles) if questions else 0
        )

    return {
        "validation": met(split.val, "training_keys"),
        "test": met(split.test, "training_keys", "selection_keys"),
    }


def _intervals(scores: Scores, *names: str) -> dict[str, list[float]]:
    """The interval of the F1 under the first name, and that of exact match under any second."""
    intervals = bootstrap(scores.per_question[None], scores.questions.index["passage"])
    return {name: [each.low, each.high] for name, each in zip(names, intervals, strict=False)}
