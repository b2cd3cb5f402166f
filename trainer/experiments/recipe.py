"""Read a recipe file. docs/experiments.md describes the format."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt

from trainer.errors import TrainerError
from trainer.options import PAPER_MODEL, Strict, checked

Name = Annotated[str, Field(pattern=r"^[\w-]+$")]


class DataEntry(Strict):
    paths: str | list[str]
    sample: PositiveInt | None = None


class StepEntry(BaseModel):
    """Its other keys are inputs and options, which are checked once the grid has been filled in."""

    model_config = ConfigDict(extra="allow")

    do: Literal["augment", "baseline", "adversarial", "finetune", "average", "filter", "label", "ask"]
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}


class Replica(Strict):
    """Steps that differ only in this get other random numbers from the same seed."""

    replica: Annotated[int, Field(ge=0, lt=1000)]


class EvaluateEntry(Strict):
    data: str
    reference: str
    pairs: tuple[tuple[str, str], ...] = ()
    min_answer_tokens: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (1,)


class Recipe(Strict):
    title: str = "Results"
    model: str = PAPER_MODEL
    seeds: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (0,)
    data_dir: str = "."
    data: dict[Name, DataEntry]
    training: dict[str, Any] = Field(default_factory=dict)
    steps: dict[Name, StepEntry]
    evaluate: EvaluateEntry


def read_recipe(path: Path) -> Recipe:
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise TrainerError(f"{path} does not exist. Check the path.") from None
    except ValueError as error:
        raise TrainerError(f"{path} is not TOML in UTF-8: {error}.") from None
    # The tables are checked first and apart, so that a message can say which one is wrong.
    if isinstance(data := entries.get("data"), dict):
        entries["data"] = {
            name: checked(DataEntry, e if isinstance(e, dict) else {"paths": e}, f"{path}, data.{name}")
            for name, e in data.items()
        }
    if isinstance(steps := entries.get("steps"), dict):
        entries["steps"] = {name: checked(StepEntry, e, f"{path}, steps.{name}") for name, e in steps.items()}
    if "evaluate" in entries:
        entries["evaluate"] = checked(EvaluateEntry, entries["evaluate"], f"{path}, evaluate")
    recipe = checked(Recipe, entries, str(path))
    if clash := recipe.data.keys() & recipe.steps.keys():
        raise TrainerError(f"{path}: {min(clash)!r} names both data and a step. Rename one.")
    if len(set(recipe.seeds)) < len(recipe.seeds):
        raise TrainerError(f"{path}: a seed is listed twice, and would count twice. Remove one.")
    return recipe
