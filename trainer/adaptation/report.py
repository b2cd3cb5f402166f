"""What `adapt` tells its user: three models side by side, in the terminal and on the model card."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Group

from trainer.data.leaks import Leaks
from trainer.display import duration, markdown_table, plain, table
from trainer.scoring.compare import MIN_PASSAGES, Interval, bootstrap, compare_scores
from trainer.scoring.scores import Scores
from trainer.training.card import CARD_HEAD

_NAMES = {"start": "starting model", "plain": "plain fine-tune", "adapt": "adapt"}


@dataclass(frozen=True)
class AdaptResult:
    """`record` is the folder's training.json. `f1` and `em` are on the test questions, if there were any."""

    path: Path
    record: dict[str, Any]

    @property
    def f1(self) -> float:
        return self.record["models"]["adapt"]["f1"]

    @property
    def em(self) -> float:
        return self.record["models"]["adapt"]["em"]

    def to_dict(self) -> dict[str, Any]:
        return {
            k: v
            for k, v in self.record.items()
            if not k.endswith("_keys") and k not in ("files", "fingerprint")
        }

    def __rich__(self) -> Group:
        tables = [part for each in _tables(self.record) for part in (table(*each), "")]
        saved = f"Saved in {self.path}, after {duration(self.record['seconds'])}."
        return Group(*tables, *map(plain, [*_notes(self.record), saved]))


def side_by_side(scores: Mapping[str, Scores]) -> dict[str, Any]:
    """The part of the record that compares "start", "plain" and "adapt"."""
    passages = scores["adapt"].questions.index["passage"]
    models = {}
    for name, each in scores.items():
        f1, em = bootstrap(each.per_question[None], passages)
        figures = {
            key: value
            for key, value in each.to_dict().items()
            if key not in ("missing", "chose_checkpoint", "notes")
        }
        models[name] = figures | {"f1_interval": [f1.low, f1.high], "em_interval": [em.low, em.high]}
    gains = {
        name: compare_scores([scores[name]], [scores["adapt"]]).overall.to_dict()
        for name in ("start", "plain")
    }
    return {"models": models, "gains": gains, "passages": len(set(passages))}


def model_card(record: Mapping[str, Any]) -> str:
    sections = [
        CARD_HEAD,
        f"Made by `qa-train adapt` {record['version']}. `trainer.Reader` answers with it, using the "
        "settings in `reader.json`.\n",
        "## Scores\n",
        *(markdown_table(*each) for each in _tables(record)),
        markdown_table(["notes"], [[note] for note in _notes(record)]),
        "## Training data\n",
        markdown_table(
            ("domain", "rows given"), [(name, f"{rows:,}") for name, rows in record["train"].items()]
        ),
    ]
    return "\n".join(sections)


def _tables(record: Mapping[str, Any]) -> Iterator[tuple[list[str], list[list[str]]]]:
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


def _notes(record: Mapping[str, Any]) -> list[str]:
    count, given = record["models"]["adapt"]["count"], record["questions"][record["scored_on"]]
    sample = f", a sample of the {given:,} that fits in the time" if count < given else ""
    notes = [f"{count:,} questions on {record['passages']:,} passages{sample}. 95% intervals, from one seed."]
    if record["passages"] < MIN_PASSAGES:
        notes.append(
            f"With fewer than {MIN_PASSAGES} passages the intervals are too narrow, and give no verdict."
        )
    if record["scored_on"] != "test":
        notes.append("Optimistic: these questions also chose the model. --test gives a fair score.")
    for part, known in record["met_before"].items():
        if known:
            notes.append(
                f"Optimistic: the starting model or the teacher had already met {known:,} {part} questions."
            )
    if (leaks := Leaks(**record["leaks"])) != Leaks():
        notes.append(str(leaks))
    return [*notes, f"Began from {record['model']}.", *record["recipe"], *record["fallbacks"]]
