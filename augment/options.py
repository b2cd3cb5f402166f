"""The options that decide which copies are made."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from augment.errors import AugmentError

OPERATION_NAMES = {
    "sr": "synonym replacement",
    "ri": "random insertion",
    "rs": "random swap",
    "rd": "random deletion",
}
SYNONYM_OPERATIONS = ("sr", "ri")
PRESETS = ("default", "paper")
ENGLISH = "en"
DEFAULT_ALPHA = 0.1


@dataclass(frozen=True)
class AugmentOptions:
    """How passages are copied. A value that cannot work raises `AugmentError` here, before any is read.

    n_aug: copies of each passage.
    ops: the operations to draw from, one for each copy.
    alpha: the share of a passage's words to change, for all operations or by operation (0.1 for the rest).
    preset: "default" keeps the text natural; "paper" is the paper's procedure.
    lang: a spaCy language code.
    synonyms, protect: files of further synonyms, and of terms never to touch.
    """

    n_aug: int = 4
    ops: Sequence[str] = tuple(OPERATION_NAMES)
    alpha: float | Mapping[str, float] = DEFAULT_ALPHA
    preset: str = "default"
    seed: int = 0
    lang: str = ENGLISH
    synonyms: str | os.PathLike | None = None
    protect: str | os.PathLike | None = None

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
        if not self.usable_ops:
            raise AugmentError(
                f"{' and '.join(self.ops)} need synonyms, and the built-in ones are English. "
                f"Pass --synonyms FILE for --lang {self.lang}, or add rs or rd to --ops."
            )

    @property
    def usable_ops(self) -> tuple[str, ...]:
        """`ops`, less those that need synonyms where the language has none."""
        has_synonyms = self.lang == ENGLISH or self.synonyms is not None
        return tuple(op for op in self.ops if has_synonyms or op not in SYNONYM_OPERATIONS)

    def alpha_of(self, op: str) -> float:
        return float(self.alpha.get(op, DEFAULT_ALPHA) if isinstance(self.alpha, Mapping) else self.alpha)

    def _check_alpha(self) -> None:
        by_op = self.alpha if isinstance(self.alpha, Mapping) else dict.fromkeys(self.ops, self.alpha)
        for op, alpha in by_op.items():
            _check_operation(op, "--alpha")
            if not isinstance(alpha, int | float) or not 0 < alpha <= 1:
                raise AugmentError(
                    f"--alpha is the share of words to change: above 0 and at most 1, not {alpha!r}. "
                    "To turn an operation off, leave it out of --ops."
                )


def _checked_operations(ops: Sequence[str]) -> tuple[str, ...]:
    asked = [op.strip() for op in ops.split(",")] if isinstance(ops, str) else list(ops)
    if not asked:
        raise AugmentError(f"--ops names no operation. Choose from: {', '.join(OPERATION_NAMES)}.")
    for op in asked:
        _check_operation(op, "--ops")
    return tuple(op for op in OPERATION_NAMES if op in asked)


def _check_operation(op: str, option: str) -> None:
    if op not in OPERATION_NAMES:
        known = ", ".join(f"{code} ({name})" for code, name in OPERATION_NAMES.items())
        raise AugmentError(f"{option} names {op!r}, which is not an operation. Choose from: {known}.")
