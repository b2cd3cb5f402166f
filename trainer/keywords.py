"""The keywords of the public functions, for editors and type checkers.

Each class mirrors the one in `trainer.options` that holds its defaults and checks. A test keeps them alike.
"""

from collections.abc import Sequence
from typing import Literal, TypedDict

from trainer.options import Decoder, Precision


class ScoringKeywords(TypedDict, total=False):
    lang: str | None


class ModelKeywords(TypedDict, total=False):
    max_length: int | None
    precision: Precision
    device: str


class AbstainingKeywords(TypedDict, total=False):
    no_answer: Literal["never"] | float | None
    precision_target: float | None


class ReaderKeywords(ModelKeywords, total=False):
    overlap: int | None
    min_answer_tokens: int
    max_answer_tokens: int | None
    no_answer: Literal["never"] | float | None
    decoder: Decoder | None
    tidy: bool | None


class AnswerKeywords(ReaderKeywords, AbstainingKeywords, total=False):
    pass


class ValidationKeywords(ReaderKeywords, ScoringKeywords, total=False):
    pass


class StressKeywords(AnswerKeywords, ScoringKeywords, total=False):
    sample: Literal["all"] | int
    ops: str | Sequence[str] | None
    seed: int


class TrainKeywords(ValidationKeywords, total=False):
    seed: int
    epochs: int | None
    batch_size: int
    learning_rate: float
    warmup: float
    schedule: Literal["linear", "constant"]
    max_grad_norm: float
    reinit_layers: int
    freeze_layers: int
    negative_windows: Literal["all"] | int
    answers: Literal["first", "every", "likeliest"]
    eval_every: int | None
    allow_leaks: bool
    checkpoint_seconds: float


class AdversarialKeywords(TrainKeywords, total=False):
    mode: Literal["binary", "multi"]
    sampling: Literal["balanced", "pooled"]
    discriminator_rate: float
    confusion_weight: float
    wasserstein: bool
    mmd: bool
    mmd_weight: float


class FilterKeywords(ValidationKeywords, total=False):
    min_f1: float


class LabelKeywords(ReaderKeywords, total=False):
    temperature: float


class AskKeywords(FilterKeywords, LabelKeywords, total=False):
    seed: int
    count: int
    generator: str
    lessons: int


class AdaptKeywords(ModelKeywords, AbstainingKeywords, ScoringKeywords, total=False):
    minutes: float
    seed: int
    teacher: str
    generator: str
