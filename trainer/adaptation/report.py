"""Put the scores of `adapt`'s three models side by side, for its record."""

from collections.abc import Mapping
from typing import Any

from trainer.adaptation.tuning import cases_of, clean_scores
from trainer.scoring.compare import compare_scores
from trainer.scoring.intervals import bootstrap
from trainer.scoring.readings import Readings
from trainer.scoring.report.page import readings_page
from trainer.scoring.scores import Scores
from trainer.scoring.thresholds import calibration_error


def side_by_side(readings: Mapping[str, Readings]) -> dict[str, Any]:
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


def _intervals(scores: Scores, *names: str) -> dict[str, list[float]]:
    """The interval of the F1 under the first name, and that of exact match under any second."""
    intervals = bootstrap(scores.per_question[None], scores.questions.index["passage"])
    return {name: [each.low, each.high] for name, each in zip(names, intervals, strict=False)}
