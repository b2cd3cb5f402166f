"""Put a model folder's training.json into tables and sentences."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from trainer.data.leaks import Leaks
from trainer.display import duration
from trainer.scoring.intervals import MIN_PASSAGES, Interval

Record: TypeAlias = Mapping[str, Any]
# A header and its rows.
Table: TypeAlias = tuple[list[str], list[list[str]]]

_NAMES = {"start": "starting model", "plain": "plain fine-tune", "adapt": "adapt"}


def score_tables(record: Record) -> Iterator[Table]:
    if record["stage"] == "adapt":
        yield from _side_by_side(record)
    elif record["validation"]:
        yield _before_and_after(record)


def notes(record: Record) -> list[str]:
    if record["stage"] == "average":
        return [f"The mean of {len(record['models'])} models: {', '.join(record['models'])}."]
    leaks = Leaks(**record["leaks"])
    about_data = [str(leaks)] if leaks != Leaks() else []
    own = _adapt_notes(record) if record["stage"] == "adapt" else _stage_notes(record)
    return [f"Began from {record['model']}.", *about_data, *own]


def _before_and_after(record: Record) -> Table:
    columns = {" before": _parts(record["start"])} if record.get("start") else {}
    columns[""] = _parts(record["validation"])
    header = ["validation", "questions", *(metric + when for when in columns for metric in ("F1", "EM"))]
    rows = []
    for number, (name, part) in enumerate(columns[""]):
        figures = [f"{parts[number][1][metric]:.2f}" for parts in columns.values() for metric in ("f1", "em")]
        rows.append([name, f"{part['count']:,}", *figures])
    return header, rows


def _parts(scores: Record) -> list[tuple[str, Record]]:
    kinds = [(kind, scores[kind]) for kind in ("answerable", "unanswerable") if kind in scores]
    return [*scores["by_domain"].items(), *kinds, ("all", scores)]


def _stage_notes(record: Record) -> Iterator[str]:
    if record["start"] and record["start"]["f1"] > record["validation"]["f1"]:
        yield "The starting model scored higher: this training did not help on validation."
    yield "These questions chose the checkpoint, so the score is optimistic."
    yield f"Kept step {record['best_step']} of {record['steps']}."


def _side_by_side(record: Record) -> Iterator[Table]:
    models = record["models"]
    kinds = [kind for kind in ("answerable", "unanswerable") if kind in models["adapt"]]
    title = "test" if record["scored_on"] == "test" else "validation (optimistic)"
    rows = []
    for key, name in _NAMES.items():
        figures = models[key]
        spread = [
            "{:.1f} [{:.1f}, {:.1f}]".format(figures[m], *figures[f"{m}_interval"]) for m in ("f1", "em")
        ]
        rows.append([name, *spread])
    yield [title, "F1", "EM"], rows
    if kinds:
        yield (
            ["F1", *kinds],
            [[name, *(f"{models[key][k]['f1']:.1f}" for k in kinds)] for key, name in _NAMES.items()],
        )
    if len(domains := models["adapt"]["by_domain"]) > 1:
        yield (
            ["F1", *_NAMES.values()],
            [[d, *(f"{models[key]['by_domain'][d]['f1']:.1f}" for key in _NAMES)] for d in domains],
        )
    gains = [
        [_NAMES[key], str(Interval(**gain["f1"])), str(Interval(**gain["em"])), gain["verdict"]]
        for key, gain in record["gains"].items()
    ]
    yield ["adapt, against", "F1 gain", "EM gain", "adapt is"], gains


def _adapt_notes(record: Record) -> Iterator[str]:
    count, given = record["models"]["adapt"]["count"], record["questions"][record["scored_on"]]
    sample = f", a sample of the {given:,} that fits in the time" if count < given else ""
    yield f"{count:,} questions on {record['passages']:,} passages{sample}. 95% intervals, from one seed."
    if record["passages"] < MIN_PASSAGES:
        yield f"With fewer than {MIN_PASSAGES} passages the intervals are too narrow, and give no verdict."
    if record["scored_on"] != "test":
        yield "Optimistic: these questions also chose the model. --test gives a fair score."
    for part, known in record["met_before"].items():
        if known:
            yield f"Optimistic: the starting model or the teacher had already met {known:,} {part} questions."
    yield from (*record["recipe"], *record["fallbacks"])
    yield f"It took {duration(record['seconds'])}."
