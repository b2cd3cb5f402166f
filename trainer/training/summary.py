"""Put a model folder's training.json into tables and sentences."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from trainer.data.leaks import Leaks
from trainer.display import duration
from trainer.model.folder import REPORT_FILE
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
    if record["stage"] == "export":
        return list(_export_notes(record))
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


def _export_notes(record: Record) -> Iterator[str]:
    size = record["bytes"]
    sizes = f"{size / 1e6:,.0f} MB, {size / record['fp32_bytes']:.0%} of its size in fp32"
    in_int8 = record["layers"] - len(record["fp32_layers"])
    yield f"Exported {record['model']} with {in_int8} of its {record['layers']} layers in int8: {sizes}."
    if not record["validation"]:
        yield "Checked on built-in English questions only. --val measures the change in F1 on yours."
        return
    f1, em = (Interval(**record["change"][metric]) for metric in ("f1", "em"))
    yield f"F1 changed by {f1} and EM by {em}, with 95% intervals."
    if record["passages"] < MIN_PASSAGES:
        yield f"With fewer than {MIN_PASSAGES} passages the intervals are too narrow."


def _side_by_side(record: Record) -> Iterator[Table]:
    models = {name: record["models"][key] for key, name in _NAMES.items()}
    ours, silence = models["adapt"], f"{record['silent_f1']:.1f}"
    searched = "search" in ours
    title = "test" if record["scored_on"] == "test" else "validation (optimistic)"
    rows = [
        [
            name,
            _with_interval(each["f1"], each["f1_interval"]),
            f"{each['em']:.1f}",
            *([_with_interval(each["search"]["score"], each["search"]["interval"])] if searched else []),
            f"{each['answered']:.0f}%",
        ]
        for name, each in models.items()
    ]
    rows.append(["never answering", silence, silence, *["50.0"] * searched, "0%"])
    yield [title, "F1", "EM", *["search score"] * searched, "answers"], rows
    if kinds := [kind for kind in ("answerable", "unanswerable") if kind in ours]:
        yield (
            ["F1", *kinds],
            [[name, *(f"{each[k]['f1']:.1f}" for k in kinds)] for name, each in models.items()],
        )
    if len(domains := ours["by_domain"]) > 1:
        rows = [[d, *(f"{each['by_domain'][d]['f1']:.1f}" for each in models.values())] for d in domains]
        yield ["F1", *models], rows
    rows = []
    for key, gain in record["gains"].items():
        on_search = [str(Interval(**gain["search"])), gain["search_verdict"]] if searched else []
        rows.append([_NAMES[key], str(Interval(**gain["f1"])), gain["verdict"], *on_search])
    yield ["adapt, against", "F1 gain", "", *["search gain", ""] * searched], rows


def _with_interval(mean: float, interval: list[float]) -> str:
    return "{:.1f} [{:.1f}, {:.1f}]".format(mean, *interval)


def _adapt_notes(record: Record) -> Iterator[str]:
    count, given = record["models"]["adapt"]["count"], record["questions"][record["scored_on"]]
    sample = f", a sample of the {given:,} that fits in the time" if count < given else ""
    yield f"{count:,} questions on {record['passages']:,} passages{sample}. 95% intervals, from one seed."
    ours = record["models"]["adapt"]
    if not record["silent_f1"]:
        yield 'F1 and EM are with --no-answer never. "answers" is how often a reader answers by default.'
    if "search" in ours:
        yield (
            f"The search score, on {ours['search']['count']:,} questions, is the mean of the F1 among up to "
            "three wrong passages, and of how often a reader stays silent on those alone."
        )
    if record["passages"] < MIN_PASSAGES:
        yield f"With fewer than {MIN_PASSAGES} passages the intervals are too narrow, and give no verdict."
    if record["scored_on"] != "test":
        yield "Optimistic: these questions also chose the model. --test gives a fair score."
    for part, known in record["met_before"].items():
        if known:
            yield f"Optimistic: the starting model or the teacher had already met {known:,} {part} questions."
    yield from (*record["recipe"], *record["fallbacks"])
    yield f"It took {duration(record['seconds'])}. {REPORT_FILE} shows where it fails."
