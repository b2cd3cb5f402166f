"""Expand a recipe into jobs: one for each step, point of its grid and seed."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import islice, product
from pathlib import Path
from typing import Any

from trainer.data.questions import Questions
from trainer.errors import TrainerError
from trainer.experiments.kinds import KINDS, MODEL_ROLES, SINGLE_ROLES, TEXT_ROLE
from trainer.experiments.recipe import Recipe, Replica, StepEntry
from trainer.model.folder import identity
from trainer.options import checked

_REPLICA_STRIDE = 1_000_003
_FILE_OPTIONS = ("synonyms", "protect")

# The value taken for each key of a grid, by the grid's step and the key.
Choices = dict[tuple[str, str], Any]


@dataclass(frozen=True, eq=False)
class Dataset:
    questions: Questions
    # None for a sample, which has no files of its own.
    paths: list[str] | None


@dataclass(frozen=True, eq=False)
class Job:
    step: str
    do: str
    seed: int
    choices: Choices
    # A string is a model that no step made.
    inputs: dict[str, tuple["Job | Dataset | str", ...]]
    options: dict[str, Any]
    key: str

    @property
    def label(self) -> str:
        """The same for all of a variant's seeds."""
        return label(self.step, self.choices)

    @property
    def makes_model(self) -> bool:
        return KINDS[self.do].makes_model

    def folder(self, out: Path) -> Path:
        return out / "steps" / f"{self.step}-{self.key}"


def label(step: str, choices: Choices) -> str:
    shown = (
        f"{key}={'+'.join(map(str, v)) if isinstance(v, list) else v}" for (_, key), v in choices.items()
    )
    return f"{step}[{', '.join(shown)}]" if choices else step


@dataclass
class Planner:
    recipe: Recipe
    origin: Path
    data_dir: Path
    datasets: Mapping[str, Dataset]
    augment_options: Collection[str]
    check_augment: Callable[..., object]

    def jobs(self) -> list[Job]:
        """Every job after those that it needs, seed by seed."""
        jobs = []
        for seed in self.recipe.seeds:
            made: dict[str, list[Job]] = {}
            for name, step in self.recipe.steps.items():
                made[name] = list(self._variants(name, step, seed, made))
                jobs += made[name]
        return jobs

    def _variants(self, name: str, step: StepEntry, seed: int, made: dict[str, list[Job]]) -> Iterator[Job]:
        where = f"{self.origin}, steps.{name}"
        kind = KINDS[step.do]
        shared = ({"model": self.recipe.model} if "model" in kind.inputs else {}) | kind.shared(
            self.recipe.training
        )
        for point in product(*step.grid.values()):
            chosen = dict(zip(step.grid, point, strict=True))
            values = shared | (step.model_extra or {}) | chosen
            roles = [role for role in kind.inputs if role != TEXT_ROLE or role in values]
            names = {role: _names(role, values.pop(role, None), where) for role in roles}
            candidates = [self._candidates(role, each, made, where) for role in names for each in names[role]]
            replica = checked(Replica, {"replica": values.pop("replica", 0)}, where).replica
            own_seed = seed + _REPLICA_STRIDE * replica
            described = self._checked_options(step.do, values, where)
            for sources in product(*candidates):
                inherited = [pair for i in sources if isinstance(i, Job) for pair in i.choices.items()]
                choices = dict(inherited)
                # A grid that two inputs come from has the same point in both.
                if all(choices[key] == value for key, value in inherited):
                    choices |= {(name, key): value for key, value in chosen.items()}
                    remaining = iter(sources)
                    inputs = {role: tuple(islice(remaining, len(names[role]))) for role in names}
                    key = self._key(step.do, own_seed, described, inputs)
                    yield Job(name, step.do, own_seed, choices, inputs, values, key)

    def _candidates(
        self, role: str, name: str, made: dict[str, list[Job]], where: str
    ) -> Sequence[Job | Dataset | str]:
        wants_model = role in MODEL_ROLES
        if name in made and made[name][0].makes_model == wants_model:
            return made[name]
        if wants_model and name not in self.recipe.steps:
            return [name]
        if not wants_model and name in self.datasets:
            if role == "data" and self.datasets[name].paths is None:
                raise TrainerError(
                    f"{where}: a sample cannot be augmented. Write it with `qa-aug split` first."
                )
            return [self.datasets[name]]
        wanted = "training step" if wants_model else "augment step, nor an entry of [data]"
        raise TrainerError(f"{where}: {role} = {name!r} is not an earlier {wanted}. Correct the name.")

    def _checked_options(self, do: str, values: dict[str, Any], where: str) -> dict[str, Any]:
        """The options as they decide the result: with their defaults, and with files by their content."""
        if "seed" in values:
            raise TrainerError(f"{where}: seeds are set by the recipe's `seeds`. Remove `seed`.")
        if options := KINDS[do].options:
            return checked(options, values, where).decisive
        if unknown := values.keys() - self.augment_options:
            known = ", ".join(self.augment_options)
            raise TrainerError(f"{where}: unknown key {min(unknown)!r} (the keys are data, {known}).")
        try:
            self.check_augment(**values)
        except Exception as error:  # the augmenter's own class, which this package does not know
            raise TrainerError(f"{where}: {error}") from None
        files = {key: self.data_dir / values[key] for key in _FILE_OPTIONS if key in values}
        values.update(files)
        return values | {key: hashlib.sha256(path.read_bytes()).hexdigest() for key, path in files.items()}

    def _key(self, do: str, seed: int, options: dict[str, Any], inputs: Mapping[str, tuple[Any, ...]]) -> str:
        # Held-out questions are dropped from the training data, so they are an input too.
        held_out = (self.datasets[self.recipe.evaluate.data],) if KINDS[do].learns else ()
        named = {
            role: list(map(_identity, parts)) for role, parts in {**inputs, "held_out": held_out}.items()
        }
        description = [version("qa-aug"), do, seed, options, named]
        return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()[:12]


def _names(role: str, value: object, where: str) -> list[str]:
    names = value if isinstance(value, list) and role not in SINGLE_ROLES else [value]
    if not names or not all(isinstance(name, str) for name in names):
        raise TrainerError(f'{where}: add the key {role} = "NAME".')
    return list(map(str, names))


def _identity(source: Job | Dataset | str) -> str:
    if isinstance(source, Job):
        return source.key
    return source.questions.fingerprint if isinstance(source, Dataset) else identity(source)
