"""The options that decide which copies are made."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from augment.base.errors import AugmentError

# `augment.ops.passage.Operation` states the arguments; this module lies below the operations.
Operation: TypeAlias = Callable[..., Iterable[Any]]


class BuiltIn(NamedTuple):
    """A built-in operation.

    function: where it is in `augment.ops`. The EDA operations have none, since the batch engine runs them.
    per_question: it gives each question a passage of its own, and takes the question's index too.
    needs_english: it passes over other languages. `tagger_will_do` lifts that where --tagger is given.
    borrows: it takes names or sentences from other passages.
    searches: it looks for the passages that are nearest to a question.
    makes_questions: it can use a passage that has no questions.
    """

    description: str
    function: str | None = None
    per_question: bool = False
    needs_synonyms: bool = False
    needs_english: bool = False
    tagger_will_do: bool = False
    borrows: bool = False
    searches: bool = False
    makes_questions: bool = False


# fmt: off
OPERATIONS = {
    "sr": BuiltIn("synonym replacement", needs_synonyms=True),
    "ri": BuiltIn("random insertion", needs_synonyms=True),
    "rs": BuiltIn("random swap"),
    "rd": BuiltIn("random deletion"),
    "entity": BuiltIn("entity substitution", "entity:substitute_entities",
                      needs_english=True, tagger_will_do=True, borrows=True),
    "distract": BuiltIn("distractor sentences", "distract:insert_distractors", borrows=True),
    "crop": BuiltIn("cropping", "crop:crop"),
    "move": BuiltIn("moving sentences", "move:move_sentences"),
    "reword": BuiltIn("rewording questions", "reword:reword_questions", needs_english=True),
    "typo": BuiltIn("typos", "typo:make_typos"),
    "cloze": BuiltIn("cloze questions", "cloze:make_cloze_questions",
                     needs_english=True, makes_questions=True),
    "absent": BuiltIn("absent answers", "absent:make_unanswerable",
                      per_question=True, borrows=True, searches=True),
    "decoy": BuiltIn("decoy sentences", "decoy:insert_decoy",
                     per_question=True, needs_english=True, borrows=True),
    "spoken": BuiltIn("spoken questions", "spoken:speak_questions", needs_english=True),
}
# fmt: on
# Nothing is known of a user's function, so it is given all that it might use.
_USERS_OWN = BuiltIn("", borrows=True, makes_questions=True)
EDA_OPERATIONS = tuple(name for name, op in OPERATIONS.items() if op.function is None)
# Each preset's own operations, with their shares of the copies. Any other operation has a share of 1.
PRESETS = {
    "default": dict.fromkeys(EDA_OPERATIONS, 1),
    "paper": dict.fromkeys(EDA_OPERATIONS, 1),
    "robust": {"absent": 2, "decoy": 1, "spoken": 1},
}
ENGLISH = "en"
DEFAULT_ALPHA = 0.1


@dataclass(frozen=True)
class AugmentOptions:
    """How passages are copied. A value that cannot work raises `AugmentError` here, before any is read.

    n_aug: copies of each passage.
    ops: the operations to draw from, one for each copy: names, and functions of the user's own.
        Left out, they are the preset's.
    alpha: the share of a passage's words to change, for all operations or by operation (0.1 for the rest).
        The default preset changes fewer where English text offers too few good edits.
    preset: "default" keeps the text natural; "paper" is the paper's procedure; "robust" makes rows
        like those that a reader meets in use: wrong passages, misleading sentences and spoken questions.
    lang: a spaCy language code.
    synonyms, protect: files of further synonyms, and of terms never to touch.
    tagger: the name or folder of a spaCy pipeline, for parts of speech and entities.
    """

    n_aug: int = 4
    ops: Sequence[str | Operation] | None = None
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
        if not isinstance(self.preset, str) or self.preset not in PRESETS:
            raise AugmentError(f"There is no preset {self.preset!r}. Choose from: {', '.join(PRESETS)}.")
        given = self.ops is not None
        asked = tuple(PRESETS[self.preset]) if self.ops is None else self.ops
        # One spelling for one meaning, so that `rd,sr` resumes a run that was begun as `sr,rd`.
        object.__setattr__(self, "ops", _checked_operations(asked))
        object.__setattr__(self, "lang", self.lang.lower().replace("_", "-").partition("-")[0])
        self._check_alpha()
        self._check_combination()
        # A preset makes do with those of its own operations that suit the language.
        if given:
            self._check_language()
        if not self.usable_ops:
            raise AugmentError(
                f"{' and '.join(self.op_names)} need synonyms, and the built-in ones are English. "
                f"Pass --synonyms FILE for --lang {self.lang}, or add rs or rd to --ops."
            )

    @cached_property
    def op_names(self) -> tuple[str, ...]:
        return tuple(map(_name_of, self.ops or ()))

    @cached_property
    def functions(self) -> dict[str, Operation]:
        """The user's own operations, by name."""
        return {_name_of(op): op for op in self.ops or () if not isinstance(op, str)}

    @cached_property
    def usable_ops(self) -> tuple[str, ...]:
        """`op_names`, less those that have nothing to work with in this language."""
        if self.lang == ENGLISH:
            return self.op_names
        lacking = [op for op in self.english_only_ops if not (self.synonyms and _traits(op).needs_synonyms)]
        return tuple(op for op in self.op_names if op not in lacking)

    @cached_property
    def english_only_ops(self) -> tuple[str, ...]:
        """Those of `op_names` that pass over a passage which should be English and is not."""
        return tuple(op for op in self.op_names if _traits(op).needs_synonyms or self._needs_english(op))

    @property
    def is_eda_only(self) -> bool:
        return set(self.op_names) <= set(EDA_OPERATIONS)

    @property
    def makes_questions(self) -> bool:
        """Whether passages that have no questions can be of use."""
        return any(_traits(op).makes_questions for op in self.op_names)

    @property
    def borrows(self) -> bool:
        """Whether an operation may take material from other passages."""
        return any(_traits(op).borrows for op in self.op_names)

    @property
    def searches(self) -> bool:
        """Whether an operation looks among other passages for those nearest to a question."""
        return any(_traits(op).searches for op in self.op_names)

    def shares(self, *, is_english: bool, has_questions: bool) -> dict[str, int]:
        """The operations that can work on such a passage, each with its share of the copies."""
        return {
            op: PRESETS[self.preset].get(op, 1)
            for op in self.usable_ops
            if (is_english or not self._needs_english(op)) and (has_questions or _traits(op).makes_questions)
        }

    def with_seed(self, seed: int) -> "AugmentOptions":
        is_presets_own = set(self.op_names) == set(PRESETS[self.preset])
        return replace(self, seed=seed, ops=None if is_presets_own else self.ops)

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

    def _needs_english(self, op: str) -> bool:
        return _traits(op).needs_english and not (self.tagger and _traits(op).tagger_will_do)

    def _check_language(self) -> None:
        for op in filter(self._needs_english, self.op_names if self.lang != ENGLISH else ()):
            if _traits(op).tagger_will_do:
                raise AugmentError(
                    f"{op} knows names only in English. Pass --tagger MODEL for --lang {self.lang}, "
                    "or leave it out of --ops."
                )
            raise AugmentError(f"{op} writes English. Leave it out of --ops for --lang {self.lang}.")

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


def _traits(op: str) -> BuiltIn:
    return OPERATIONS.get(op, _USERS_OWN)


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
        raise AugmentError(f"--ops names no operation. Choose from: {', '.join(OPERATIONS)}.")
    functions: dict[str, str | Operation] = {}
    for op in asked:
        if not callable(op):
            _check_operation(op, "--ops")
        elif (name := _name_of(op)) in (*OPERATIONS, "original") or functions.setdefault(name, op) != op:
            raise AugmentError(f"Two operations are called {name!r}. Give your function another name.")
    return (*(op for op in OPERATIONS if op in asked), *(functions[name] for name in sorted(functions)))


def _check_operation(op: str, option: str) -> None:
    if op not in OPERATIONS:
        known = ", ".join(f"{code} ({each.description})" for code, each in OPERATIONS.items())
        raise AugmentError(f"{option} names {op!r}, which is not an operation. Choose from: {known}.")
