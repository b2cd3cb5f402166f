"""Tell a gain from noise: paired differences, with intervals from a bootstrap over passages."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from rich.console import Group
from rich.jupyter import JupyterMixin

from trainer.data.loading import Data, Loader, ReadOptions
from trainer.display import plain, table
from trainer.scoring.evaluate import Predictions, evaluate
from trainer.scoring.intervals import MIN_PASSAGES, Interval, bootstrap
from trainer.scoring.scores import Scores


@dataclass(frozen=True)
class Difference:
    """B minus A on some questions."""

    count: int
    f1_a: float
    f1_b: float
    em_a: float
    em_b: float
    f1: Interval
    em: Interval
    verdict: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"f1": self.f1._asdict(), "em": self.em._asdict()}


@dataclass(frozen=True)
class Comparison(JupyterMixin):
    overall: Difference
    by_domain: dict[str, Difference]
    notes: tuple[str, ...] = ()
    names: tuple[str, str] = ("the first", "the second")

    def to_dict(self) -> dict[str, Any]:
        by_domain = {name: difference.to_dict() for name, difference in self.by_domain.items()}
        return {**self.overall.to_dict(), "by_domain": by_domain, "notes": list(self.notes)}

    def __rich__(self) -> Group:
        rows = [
            (name, f"{d.f1_a:.1f}", f"{d.f1_b:.1f}", str(d.f1), str(d.em), d.verdict)
            for name, d in [*self.by_domain.items(), ("all", self.overall)]
        ]
        legend = f"A: {self.names[0]}. B: {self.names[1]}. {self.overall.count:,} questions, 95% intervals."
        header = ("", "F1 A", "F1 B", "F1, B - A", "EM, B - A", "B is")
        return Group(table(header, rows), *map(plain, (legend, *self.notes)))


def compare(
    data: Data,
    a: Predictions,
    b: Predictions,
    *,
    lang: str | None = None,
    read: ReadOptions | None = None,
    progress: bool = False,
) -> Comparison:
    """Is `b` better than `a` on these questions?"""
    questions = Loader(read, progress).questions(data)
    comparison = compare_scores(*([evaluate(questions, predictions=side, lang=lang)] for side in (a, b)))
    if isinstance(a, Mapping) or isinstance(b, Mapping):
        return comparison
    return replace(comparison, names=(str(a), str(b)))


def compare_scores(a: Sequence[Scores], b: Sequence[Scores]) -> Comparison:
    """Compare two systems on the same questions. Each has one `Scores` a seed, in the same order."""
    questions = a[0].questions
    first, second = (np.stack([scores.per_question for scores in side]) for side in (a, b))
    passages, domains = questions.index["passage"], questions.index["domain"]

    def on(rows: np.ndarray | slice) -> Difference:
        return _difference(first[:, rows], second[:, rows], passages[rows])

    notes = tuple(dict.fromkeys(note for scores in (*a, *b) for note in scores.notes))
    if any(len(np.unique(passages[domains == name])) < MIN_PASSAGES for name in questions.domains):
        notes += (
            f"A row with fewer than {MIN_PASSAGES} passages gets no verdict: its interval is too narrow.",
        )
    return Comparison(on(slice(None)), {name: on(domains == name) for name in questions.domains}, notes)


def is_clearly_worse(scores: Scores, than: Scores) -> bool:
    return compare_scores([than], [scores]).overall.verdict == "worse"


def _difference(a: np.ndarray, b: np.ndarray, passages: np.ndarray) -> Difference:
    f1, em = bootstrap(b - a, passages)
    if len(np.unique(passages)) < MIN_PASSAGES or f1.low <= 0 <= f1.high:
        verdict = "cannot tell"
    else:
        verdict = "better" if f1.low > 0 else "worse"
    (f1_a, em_a), (f1_b, em_b) = (side.mean(axis=(0, 1)).tolist() for side in (a, b))
    return Difference(len(passages), f1_a, f1_b, em_a, em_b, f1, em, verdict)
