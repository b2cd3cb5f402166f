"""Every setting of reading and training, with its default. docs/training.md explains them."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    FiniteFloat,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from trainer.errors import TrainerError

PAPER_MODEL = "distilbert/distilbert-base-uncased"
BEST_READER = "deepset/roberta-base-squad2"
QUICK_READER = "deepset/tinyroberta-squad2"
GENERATOR = "google/flan-t5-base"
NO_TEACHER = "none"

# What a reader uses where neither the caller nor the model folder says otherwise.
MAX_LENGTH = 384
OVERLAP = 128
MAX_ANSWER_TOKENS = 30
DECODER: "Decoder" = "likeliest"
# A fine-tune's epochs, where they are not given, are chosen within this range.
FEWEST_EPOCHS, MOST_EPOCHS = 2, 8

Precision = Literal["auto", "bf16", "fp16", "fp32"]
Device = Annotated[str, Field(pattern=r"^(auto|(cpu|mps|cuda)(:\d+)?)$")]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
Decoder = Literal["likeliest", "consensus"]


class Strict(BaseModel):
    # Building the validators is left until their first use, since --help reads only the defaults.
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @property
    def decisive(self) -> dict[str, Any]:
        """The values that decide a run's result, and so name it."""
        return self.model_dump(exclude={"checkpoint_seconds", "device"})


def _language_code(tag: str) -> str:
    """EN and en-US both mean en."""
    code = re.split("[-_]", tag.lower())[0]
    if not re.fullmatch("[a-z]{2,3}", code):
        raise ValueError("give a language's code, such as en or zh")
    return code


class ScoringOptions(Strict):
    lang: Annotated[str, AfterValidator(_language_code)] | None = None


class ModelOptions(Strict):
    """How a model is run."""

    max_length: Annotated[int, Field(ge=16)] | None = None
    precision: Precision = "auto"
    device: Device = "auto"


class AbstainingOptions(Strict):
    """When a reader gives no answer. Where neither is given, the model folder says."""

    no_answer: Literal["never"] | FiniteFloat | None = None
    precision_target: Annotated[float, Field(gt=0, le=1)] | None = None

    @model_validator(mode="after")
    def _only_one(self) -> Self:
        if self.no_answer is not None and self.precision_target is not None:
            raise ValueError("give either no_answer or precision_target")
        return self


class ReaderOptions(ModelOptions):
    """How passages are cut and answers chosen. What is left as None comes from the model folder."""

    overlap: NonNegativeInt | None = None
    min_answer_tokens: PositiveInt = 1
    max_answer_tokens: PositiveInt | None = None
    no_answer: Literal["never"] | FiniteFloat | None = None
    decoder: Decoder | None = None
    tidy: bool | None = None

    @property
    def reader_options(self) -> dict[str, Any]:
        return self.model_dump(include=set(ReaderOptions.model_fields))


class AnswerOptions(ReaderOptions, AbstainingOptions):
    """What a finished reader takes."""


class StoredOptions(ReaderOptions):
    """A model folder's reader.json."""

    calibration: tuple[PositiveFloat, float] | None = None
    # Precisions that were reached on held-out questions, lowest first, each with its threshold.
    precisions: list[tuple[float, float]] = Field(default_factory=list)


class ValidationOptions(ReaderOptions, ScoringOptions):
    """How answers are chosen, and how they are scored."""


class StressOptions(AnswerOptions, ScoringOptions):
    sample: Literal["all"] | PositiveInt = 200
    ops: str | Sequence[str] | None = None
    seed: Seed = 0


class TrainOptions(ValidationOptions):
    """The baseline stage's settings, which the other stages extend."""

    seed: Seed = 0
    epochs: PositiveInt | None = 3
    batch_size: PositiveInt = 16
    learning_rate: PositiveFloat = 3e-5
    warmup: Annotated[float, Field(ge=0, lt=1)] = 0.0
    schedule: Literal["linear", "constant"] = "linear"
    max_grad_norm: NonNegativeFloat = 1.0
    reinit_layers: NonNegativeInt = 0
    freeze_layers: NonNegativeInt = 0
    negative_windows: Literal["all"] | NonNegativeInt = 2
    answers: Literal["first", "every", "likeliest"] = "first"
    eval_every: PositiveInt | None = None
    allow_leaks: bool = False
    checkpoint_seconds: NonNegativeFloat = 120


class FinetuneOptions(TrainOptions):
    epochs: PositiveInt | None = None


class AdversarialOptions(TrainOptions):
    batch_size: PositiveInt = 32
    learning_rate: PositiveFloat = 5e-5
    mode: Literal["binary", "multi"] = "binary"
    sampling: Literal["balanced", "pooled"] = "balanced"
    discriminator_rate: PositiveFloat = 5e-4
    confusion_weight: NonNegativeFloat = 0.01
    wasserstein: bool = True
    mmd: bool = False
    mmd_weight: PositiveFloat = 0.1


class FilterOptions(ValidationOptions):
    min_f1: Annotated[float, Field(ge=0, le=100)] = 50


class LabelOptions(ReaderOptions):
    temperature: PositiveFloat = 2.0


class AskOptions(FilterOptions, LabelOptions):
    seed: Seed = 0
    count: PositiveInt = 1000
    generator: str = GENERATOR
    lessons: NonNegativeInt = 128


class AdaptOptions(ModelOptions, AbstainingOptions, ScoringOptions):
    minutes: PositiveFloat = 45
    seed: Seed = 0
    teacher: str = NO_TEACHER
    generator: str = GENERATOR

    @property
    def teaching_model(self) -> str | None:
        return None if self.teacher == NO_TEACHER else self.teacher

    @property
    def running(self) -> dict[str, Any]:
        """The options that every model of the run is loaded with."""
        return self.model_dump(include=set(ModelOptions.model_fields)) | {"tidy": True}


Checked = TypeVar("Checked", bound=BaseModel)


def checked(kind: type[Checked], values: Mapping[str, Any], where: str = "options") -> Checked:
    """Build `kind` from a user's values, or say which of them are wrong."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = "; ".join(dict.fromkeys(_describe(problem, kind) for problem in error.errors()))
        raise TrainerError(f"{where}: {problems}.") from None


def _describe(problem: Mapping[str, Any], kind: type[BaseModel]) -> str:
    key = problem["loc"][0] if problem["loc"] else "value"
    if problem["type"] == "extra_forbidden":
        return f"unknown key {key!r} (the keys are {', '.join(kind.model_fields)})"
    if not problem["loc"] and problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    if problem["type"] == "missing":
        return f"add the key {key!r}"
    return f"{key} = {problem['input']!r}: {problem['msg'].lower()}"
