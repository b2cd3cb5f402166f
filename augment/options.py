"""The options that decide which copies are made."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from augment.base.errors import AugmentError

# `augment.ops.passage.Operation` states the arguments; this module lies below the operations.
Operation: TypeAlias = Callable[..., Iterable[Any]]

OPERATION_NAMES = {
    "sr": "synonym replacement",
    "ri": "random insertion",
    "rs": "random swap",
    "rd": "random deletion",
    "entity": "entity substitution",
    "distract": "distractor sentences",
    "crop": "cropping",
    "move": "moving sentences",
    "reword": "rewording questions",
    "typo": "typos",
    "cloze": "cloze questions",
}
EDA_OPERATIONS = ("sr", "ri", "rs", "rd")
SYNONYM_OPERATIONS = ("sr", "ri")
PRESETS = ("default", "paper")
ENGLISH = "en"
DEFAULT_ALPHA = 0.1


@dataclass(frozen=True)
class AugmentOptions:
    """How passages are copied. A value that cannot work raises `AugmentError` here, before any is read.

    n_aug: copies of each passage.
    ops: the operations to draw from, one for each copy: names, and functions of the user's own.
    alpha: the share of a passage's words to change, for all operations or by operation (0.1 for the rest).
    preset: "default" keeps the text natural; "paper" is the paper's procedure.
    lang: a spaCy language code.
    synonyms, protect: files of further synonyms, and of terms never to touch.
    tagger: the name or folder of a spaCy pipeline, for parts of speech and entities.
    """

    n_aug: int = 4
    ops: Sequence[str | Operation] = EDA_OPERATIONS
    alpha: float | Mapping[str, float] = DEFAULT_ALPHA
    preset: str = "default"
    seed: int = 0
    lang: str = ENGLISH
    synonyms: str | os.PathLike | None = None
    protect: str | os.PathLike | None = None
    tagger: str | os.PathLike | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.n_aug, int) or self.n_aug < 0:
            raise AugmentError(f"--n-aug must be a whole number, 0 or more, not {self.n_aug!r}.")
        if not isinstance(self.seed, int):
            raise AugmentError(f"--seed must be a whole number, not {self.seed!r}.")
        for path in (self.synonyms, self.protect):
            if not isinstance(path, str | os.PathLike | None):
                raise AugmentError(f"--synonyms and --protect each take one file's path, not {path!r}.")
        if self.preset not in PRESETS:
            raise AugmentError(f"There is no preset {self.preset!r}. Choose from: {', '.join(PRESETS)}.")
        # One spelling for one meaning, so that `rd,sr` resumes a run that was begun as `sr,rd`.
        object.__setattr__(self, "ops", _checked_operations(self.ops))
        object.__setattr__(self, "lang", self.lang.lower().replace("_", "-").partition("-")[0])
        self._check_alpha()
        self._check_combination()
        if not self.usable_ops:
            raise AugmentError(
                f"{' and '.join(self.op_names)} need synonyms, and the built-in ones are English. "
                f"Pass --synonyms FILE for --lang {self.lang}, or add rs or rd to --ops."
            )

    @cached_property
    def op_names(self) -> tuple[str, ...]:
        return tuple(map(_name_of, self.ops))

    @property
    def functions(self) -> dict[str, Operation]:
        """The user's own operations, by name."""
        return {_name_of(op): op for op in self.ops if not isinstance(op, str)}

    @property
    def is_eda_only(self) -> bool:
        return set(self.op_names) <= set(EDA_OPERATIONS)

    @property
    def makes_questions(self) -> bool:
        """Whether passages that have no questions can be of use."""
        return "cloze" in self.ops or bool(self.functions)

    @property
    def borrows(self) -> bool:
        """Whether an operation may take material from other passages."""
        return "entity" in self.ops or "distract" in self.ops or bool(self.functions)

    @property
    def usable_ops(self) -> tuple[str, ...]:
        """`op_names`, less those that need synonyms where the language has none."""
        has_synonyms = self.lang == ENGLISH or self.synonyms is not None
        return tuple(op for op in self.op_names if has_synonyms or op not in SYNONYM_OPERATIONS)

    def alpha_of(self, op: str) -> float:
        return float(self.alpha.get(op, DEFAULT_ALPHA) if isinstance(self.alpha, Mapping) else self.alpha)

    def _check_combination(self) -> None:
        if not isinstance(self.tagger, str | os.PathLike | None) or self.tagger == "":
            raise AugmentError(f"--tagger takes a spaCy pipeline's name or folder, not {self.tagger!r}.")
        if self.preset == "paper" and (self.tagger or not self.is_eda_only):
            raise AugmentError(
                f"--preset paper follows the paper: only {', '.join(EDA_OPERATIONS)}, and no --tagger. "
                "Drop the preset, or make the other copies in a run of their own."
            )
        for op in ("reword", "cloze"):
            if op in self.ops and self.lang != ENGLISH:
                raise AugmentError(
                    f"{op} writes English questions. Leave it out of --ops for --lang {self.lang}."
                )
        if "entity" in self.ops and self.lang != ENGLISH and not self.tagger:
            raise AugmentError(
                f"entity knows names only in English. Pass --tagger MODEL for --lang {self.lang}, "
                "or leave it out of --ops."
            )

    def _check_alpha(self) -> None:
        by_op = self.alpha if isinstance(self.alpha, Mapping) else dict.fromkeys(self.op_names, self.alpha)
        for op, alpha in by_op.items():
            if op not in self.op_names:
                _check_operation(op, "--alpha")
            if not isinstance(alpha, int | float) or not 0 < alpha <= 1:
                raise AugmentError(
                    f"--alpha is the share of words to change: above 0 and at most 1, not {alpha!r}. "
                    "To turn an operation off, leave it out of --ops."
                )


def _name_of(op: str | Operation) -> str:
    if isinstance(op, str):
        return op
    function = getattr(op, "func", op)  # of a functools.partial
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def _checked_operations(ops: Sequence[str | Operation]) -> tuple[str | Operation, ...]:
    if isinstance(ops, str):
        ops = [op.strip() for op in ops.split(",")]
    asked = [ops] if callable(ops) else list(ops)
    if not asked:
        raise AugmentError(f"--ops names no operation. Choose from: {', '.join(OPERATION_NAMES)}.")
    functions: dict[str, str | Operation] = {}
    for op in asked:
        if not callable(op):
            _check_operation(op, "--ops")
        elif (name := _name_of(op)) in (*OPERATION_NAMES, "original") or functions.setdefault(name, op) != op:
            raise AugmentError(f"Two operations are called {name!r}. Give your function another name.")
    return (*(op for op in OPERATION_NAMES if op in asked), *(functions[name] for name in sorted(functions)))


def _check_operation(op: str, option: str) -> None:
    if op not in OPERATION_NAMES:
        known = ", ".join(f"{code} ({name})" for code, name in OPERATION_NAMES.items())
        raise AugmentError(f"{option} names {op!r}, which is not an operation. Choose from: {known}.")
