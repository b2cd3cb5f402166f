"""An experiment's result: each model against the reference, over the seeds."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rich.console import Group
from rich.jupyter import JupyterMixin

from trainer.display import markdown_table, plain, table
from trainer.experiments.jobs import Job
from trainer.experiments.recipe import Recipe
from trainer.files import replacing, write_text
from trainer.scoring.compare import Comparison, Difference, compare_scores
from trainer.scoring.predictions import as_text_cell
from trainer.scoring.scores import Scores
from trainer.training.result import TrainResult


class Outcome(NamedTuple):
    job: Job
    training: TrainResult
    # By the shortest answer that the decoder allowed.
    scores: dict[int, Scores]


class Row(NamedTuple):
    model: str
    against: str
    min_answer_tokens: int
    comparison: Comparison


@dataclass(frozen=True)
class Summary(JupyterMixin):
    recipe: Recipe
    outcomes: list[Outcome]
    out: Path

    @cached_property
    def by_label(self) -> dict[str, list[Outcome]]:
        grouped: dict[str, list[Outcome]] = {}
        for outcome in self.outcomes:
            grouped.setdefault(outcome.job.label, []).append(outcome)
        return grouped

    @cached_property
    def rows(self) -> list[Row]:
        evaluate = self.recipe.evaluate
        pairs = [*((evaluate.reference, label) for label in self.by_label), *evaluate.pairs]
        return [
            Row(b, a, shortest, compare_scores(self.scores(a, shortest), self.scores(b, shortest)))
            for shortest in evaluate.min_answer_tokens
            for a, b in pairs
        ]

    def scores(self, label: str, shortest: int) -> list[Scores]:
        return [outcome.scores[shortest] for outcome in self.by_label[label]]

    def write(self) -> None:
        sections = [f"# {self.recipe.title}\n", *(f"{note}\n" for note in self._notes())]
        for title, header, rows in (*self._tables(by_domain=False), *self._tables(by_domain=True)):
            sections += [f"## {title}\n", markdown_table(header, rows)]
        write_text(self.out / "results.md", "\n".join(sections))
        records = list(self._records())
        with (
            replacing(self.out / "results.csv") as draft,
            draft.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.DictWriter(file, list(records[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(records)

    def __rich__(self) -> Group:
        tables = (Group(plain(title), table(header, rows), "") for title, header, rows in self._tables(False))
        return Group(*tables, *map(plain, [*self._notes(), f"Tables by domain and plots are in {self.out}."]))

    def _is_optimistic(self, label: str) -> bool:
        return any(s.chose_checkpoint for outcome in self.by_label[label] for s in outcome.scores.values())

    def _notes(self) -> list[str]:
        seeds, count = self.recipe.seeds, self.rows[0].comparison.overall.count
        drawn = "passages and seeds" if len(seeds) > 1 else "passages; with one seed they leave out its luck"
        notes = [
            f"Means on {count:,} questions over seeds {', '.join(map(str, seeds))}. Differences are paired, "
            f"with 95% intervals from a bootstrap over {drawn}."
        ]
        if any(map(self._is_optimistic, self.by_label)):
            notes.append("† Optimistic: these questions also chose the model's checkpoint.")
        return notes

    def _tables(self, by_domain: bool) -> Iterator[tuple[str, list[str], list[list[str]]]]:
        for shortest in self.recipe.evaluate.min_answer_tokens:
            lines = []
            for row in (row for row in self.rows if row.min_answer_tokens == shortest):
                name = row.model + (" †" if self._is_optimistic(row.model) else "")
                if by_domain:
                    lines += [
                        [name, domain, *_cells(row, d)] for domain, d in row.comparison.by_domain.items()
                    ]
                else:
                    lines.append([name, *_cells(row, row.comparison.overall)])
            title = "Answers of any length" if shortest == 1 else f"Answers of {shortest} tokens or more"
            header = [
                "model",
                *["domain"] * by_domain,
                "F1",
                "EM",
                "against",
                "F1 gain",
                "EM gain",
                "verdict",
            ]
            yield title + ", by domain" * by_domain, header, lines

    def _records(self) -> Iterator[dict[str, object]]:
        for row in self.rows:
            for domain, d in [("all", row.comparison.overall), *row.comparison.by_domain.items()]:
                figures = {"f1": d.f1_b, "em": d.em_b}
                for metric, gain in (("f1", d.f1), ("em", d.em)):
                    figures |= {f"{metric}_gain_{part}": value for part, value in gain._asdict().items()}
                yield {
                    "model": as_text_cell(row.model),
                    "against": as_text_cell(row.against),
                    "min_answer_tokens": row.min_answer_tokens,
                    "domain": as_text_cell(domain),
                    "questions": d.count,
                    "seeds": len(self.recipe.seeds),
                    **{name: round(value, 2) for name, value in figures.items()},
                    "verdict": "reference" if row.model == row.against else d.verdict,
                    "chose_checkpoint": self._is_optimistic(row.model),
                }


def _cells(row: Row, d: Difference) -> list[str]:
    gains = [""] * 4 if row.model == row.against else [row.against, str(d.f1), str(d.em), d.verdict]
    return [f"{d.f1_b:.1f}", f"{d.em_b:.1f}", *gains]
