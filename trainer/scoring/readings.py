"""What a reader found for each question in each of its passages, and how that scores at any threshold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from trainer.data.metrics import score_answer
from trainer.data.questions import Questions
from trainer.display import progress_bar
from trainer.model.calibration import Calibration, leader
from trainer.model.decoding import Candidate
from trainer.options import Decoder
from trainer.scoring.scores import RIGHT_F1, Scores
from trainer.scoring.thresholds import Cases

if TYPE_CHECKING:
    from trainer.model.reader import Reader


class Found(NamedTuple):
    """One question's candidates, one a passage. The passage that it was asked of has the number `own`."""

    candidates: list[Candidate]
    own: int

    @classmethod
    def from_json(cls, row: Any) -> "Found":
        candidates, own = row
        return cls([Candidate(*each) for each in candidates], own)

    @property
    def alone(self) -> list[Candidate]:
        return [self.candidates[self.own]]

    @property
    def others(self) -> list[Candidate]:
        return self.candidates[: self.own] + self.candidates[self.own + 1 :]


@dataclass(frozen=True, eq=False)
class Readings:
    """The scores follow `threshold` and `calibration`, so `dataclasses.replace` tries others at no cost."""

    questions: Questions
    found: list[Found]
    lang: str | None = None
    threshold: float | None = None
    calibration: Calibration = Calibration()  # noqa: RUF009 - a tuple

    @classmethod
    def of(
        cls, reader: "Reader", questions: Questions, lang: str | None, progress: bool = False
    ) -> "Readings":
        return cls.by_decoder(reader, questions, lang, [reader.decoder], progress)[reader.decoder]

    @classmethod
    def by_decoder(
        cls,
        reader: "Reader",
        questions: Questions,
        lang: str | None,
        decoders: Sequence[Decoder],
        progress: bool = False,
    ) -> dict[Decoder, "Readings"]:
        """Read every passage once, and decode it in each of these ways."""
        found: dict[Decoder, list[Found]] = {decoder: [] for decoder in decoders}
        read = zip(questions, reader.read((q.question, q.passages) for q in questions), strict=True)
        with progress_bar(progress) as bar:
            for question, passages in bar.track(read, total=len(questions), description="Answering"):
                own = question.passages.index(question.context)
                for decoder in decoders:
                    candidates = [reader.decode(*each, decoder) for each in passages]
                    # Where none of the passages has the answer, the most tempting one is the test.
                    its_own = own if question.spans else leader(candidates)
                    found[decoder].append(Found(candidates, its_own))
        rule = reader.no_answer_threshold, reader.calibration
        return {decoder: cls(questions, each, lang, *rule) for decoder, each in found.items()}

    def __getitem__(self, rows: np.ndarray) -> "Readings":
        """The readings of the questions with these numbers."""
        return replace(self, questions=self.questions[rows], found=[self.found[row] for row in rows])

    @property
    def searchable(self) -> np.ndarray:
        """Mark the answerable questions that have other passages beside their own."""
        return self.questions.index["answerable"] & np.array([bool(each.others) for each in self.found])

    def scores(self) -> Scores:
        """The reader's answer to each question, given all of its passages."""
        return self._scores(self.questions, [each.candidates for each in self.found])

    def scores_alone(self) -> Scores:
        """The reader's answer to each question, given only its own passage."""
        return self._scores(self.questions, [each.alone for each in self.found])

    def search(self) -> "Search | None":
        if not (rows := np.flatnonzero(self.searchable)).size:
            return None
        found, questions = [self.found[row] for row in rows], self.questions[rows]
        present = self._scores(questions, [each.candidates for each in found])
        silent = [not self.calibration.choose(each.others, self.threshold).text for each in found]
        return Search(present, 100.0 * np.array(silent))

    def search_cases(self) -> Cases:
        """Each searchable question twice: among all of its passages, and among the others only."""
        rows = np.flatnonzero(self.searchable)
        present = self._cases(rows, [self.found[row].candidates for row in rows])
        return present + self._cases(rows, [self.found[row].others for row in rows], absent=True)

    def own_cases(self) -> Cases:
        return self._cases(np.arange(len(self.found)), [each.alone for each in self.found])

    def _scores(self, questions: Questions, offered: Sequence[Sequence[Candidate]]) -> Scores:
        answers = (self.calibration.choose(candidates, self.threshold).text for candidates in offered)
        best = [self.calibration.choose(candidates, None) for candidates in offered]
        return replace(Scores.of(questions, answers, self.lang), best_answers=best)

    def _cases(self, rows: np.ndarray, offered: Sequence[Sequence[Candidate]], absent: bool = False) -> Cases:
        best, questions = [each[leader(each)] for each in offered], self.questions[rows]
        has_answer = questions.index["answerable"] & (not absent)
        f1 = [score_answer(each.text, q, self.lang)[0] for each, q in zip(best, questions, strict=True)]
        answered = 100 * np.array(f1) * has_answer
        leads = np.array([each.lead for each in best])
        return Cases(leads, answered - 100 * ~has_answer, answered >= RIGHT_F1)


class Search(NamedTuple):
    """How a reader does behind a retriever.

    `present` scores it given a question's own passage among others. `silent` is 100 for each question on
    which it gives no answer when it has the others only.
    """

    present: Scores
    silent: np.ndarray

    @property
    def scores(self) -> Scores:
        """Their `f1` is the search score: the mean of the two. A reader that never answers gets 50."""
        return replace(self.present, per_question=(self.present.per_question + self.silent[:, None]) / 2)

    def to_dict(self) -> Mapping[str, float]:
        figures = {"score": self.scores.f1, "f1": self.present.f1, "silent": float(self.silent.mean())}
        return figures | {"count": self.present.count}
