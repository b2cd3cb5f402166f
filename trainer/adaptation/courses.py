"""How hard to train, which depends on how well the starting model already knows the field."""

from dataclasses import replace
from typing import Any, NamedTuple

from trainer.data.questions import PASSAGES, Questions
from trainer.model.reader import Reader
from trainer.scoring.readings import Readings

_FAMILIAR_F1 = 75
_MOST_PROBED = 100


class Course(NamedTuple):
    """With all the time that it needs, a fine-tune averages runs of `tokens`: one a fold, or else `runs`."""

    tokens: int
    runs: int
    batch_size: int
    learning_rate: float
    warmup: float
    # The chance that a copy's question is garbled as in speech.
    spoken_chance: float

    @property
    def training_options(self) -> dict[str, Any]:
        return {"batch_size": self.batch_size, "learning_rate": self.learning_rate, "warmup": self.warmup}


# More and larger steps gain a few points of F1 in a new field, and lose as many in a familiar one.
FAMILIAR = Course(tokens=100_000, runs=2, batch_size=16, learning_rate=3e-5, warmup=0.0, spoken_chance=0.45)
NEW = Course(tokens=200_000, runs=3, batch_size=8, learning_rate=5e-5, warmup=0.1, spoken_chance=0.2)


def course_for(reader: Reader, questions: Questions, lang: str | None) -> Course:
    """By the reader's F1 on the own passages of the answerable questions."""
    probed = questions[questions.index["answerable"]].sample(_MOST_PROBED)
    if not probed:
        return FAMILIAR
    alone = Questions.spool(question.with_meta(**{PASSAGES: None}) for question in probed)
    f1 = replace(Readings.of(reader, alone, lang), threshold=None).scores().f1
    return FAMILIAR if f1 >= _FAMILIAR_F1 else NEW
