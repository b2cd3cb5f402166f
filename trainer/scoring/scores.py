"""The scores of a set of answers, overall and by domain."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rich.console import Group
from rich.jupyter import JupyterMixin

from trainer.data.metrics import score_answer
from trainer.data.questions import Questions
from trainer.display import plain, table
from trainer.model.decoding import Answer

# An answer counts as right from this F1 on.
RIGHT_F1 = 50
_SEARCH = (
    "Search score {score:.1f}: the mean of an F1 of {f1:.1f} among all of a question's passages, and "
    "silence on {silent:.1f}% of {count:,} questions without their own."
)


@dataclass(frozen=True, eq=False)
class Scores(JupyterMixin):
    """`per_question` has a row of F1 and EM, from 0 to 100, for each of `questions`."""

    questions: Questions
    per_question: np.ndarray
    # False for each question on which the reader abstained.
    answered: np.ndarray
    missing: int = 0
    # How many of the questions also chose the model's checkpoint, which flatters the score.
    chose_checkpoint: int = 0
    notes: tuple[str, ...] = ()
    # From a model only: its best answer to each question, even where it then abstained.
    best_answers: Sequence[Answer] = ()
    # Where questions came with several passages: the search score and its two parts.
    search: Mapping[str, float] | None = None

    @classmethod
    def of(cls, questions: Questions, answers: Iterable[str | None], lang: str | None = None) -> "Scores":
        """A missing answer, None, is wrong even where the question is unanswerable."""
        rows, answered, missing = [], [], 0
        for question, answer in zip(questions, answers, strict=True):
            missing += answer is None
            answered.append(bool(answer and answer.strip()))
            rows.append((0.0, 0.0) if answer is None else score_answer(answer, question, lang))
        return cls(questions, 100 * np.array(rows), np.array(answered), missing)

    @property
    def f1(self) -> float:
        return float(self.per_question[:, 0].mean())

    @property
    def em(self) -> float:
        return float(self.per_question[:, 1].mean())

    @property
    def count(self) -> int:
        return len(self.per_question)

    @property
    def by_domain(self) -> dict[str, dict[str, float]]:
        domains = self.questions.index["domain"]
        return {name: self._summary(domains == name) for name in self.questions.domains}

    @property
    def by_kind(self) -> dict[str, dict[str, float]]:
        """Answerable and unanswerable questions apart, where there are both."""
        answerable = self.questions.index["answerable"]
        if answerable.all() or not answerable.any():
            return {}
        return {"answerable": self._summary(answerable), "unanswerable": self._summary(~answerable)}

    def to_dict(self) -> dict[str, Any]:
        return {
            **self._summary(slice(None)),
            "by_domain": self.by_domain,
            **self.by_kind,
            "answered": 100 * float(self.answered.mean()),
            **({"search": dict(self.search)} if self.search else {}),
            "missing": self.missing,
            "chose_checkpoint": self.chose_checkpoint,
            "notes": list(self.notes),
        }

    def __rich__(self) -> Group:
        parts = [*self.by_domain.items(), *self.by_kind.items(), ("all", self._summary(slice(None)))]
        rows = [(name, f"{p['count']:,}", f"{p['f1']:.2f}", f"{p['em']:.2f}") for name, p in parts]
        lines = (
            []
            if self.answered.all()
            else [f"It answers {self.answered.sum():,} of {self.count:,} questions."]
        )
        if self.search:
            lines.append(_SEARCH.format_map(self.search))
        return Group(table(("", "questions", "F1", "EM"), rows), *map(plain, [*lines, *self.notes]))

    def _summary(self, rows: np.ndarray | slice) -> dict[str, float]:
        chosen = self.per_question[rows]
        f1, em = chosen.mean(axis=0).tolist()
        return {"f1": f1, "em": em, "count": len(chosen)}
