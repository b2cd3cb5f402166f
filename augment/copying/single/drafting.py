"""Draw an operation for each copy of one passage, and keep the drafts that are new."""

import hashlib
import random
import traceback
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from augment.base.errors import AugmentError
from augment.base.terminal import printable, quoted
from augment.ops.apply import Asked, Copy, apply
from augment.ops.checking import BadEditError
from augment.ops.passage import Passage
from augment.ops.table import BUILT_IN
from augment.options import EDA_OPERATIONS, AugmentOptions

TRIES = 6


@dataclass
class Seen:
    """What a passage and its copies already hold. `contexts` is shared with the EDA operations."""

    contexts: set[str] = field(default_factory=set)
    rows: set[tuple[object, ...]] = field(default_factory=set)


class PassageDrafter:
    """Fills a passage's slots, one for each copy. Those that draw an EDA operation are left to `Drafter`."""

    def __init__(self, options: AugmentOptions, passage: Passage, first_number: int, seen: Seen) -> None:
        self.copies: dict[int, Copy] = {}
        self._options, self._passage, self._first_number, self._seen = options, passage, first_number, seen
        self._functions = BUILT_IN | options.functions
        self._seed = hashlib.sha256(f"{options.seed}:{passage.text}".encode()).hexdigest()
        self._untried: dict[int, list[str]] = {}
        # Slots for which an operation found something to change.
        self.had_edits: set[int] = set()
        seen.rows.update((passage.text, question.text) for question in passage.questions)

    def fill_or_pass_on(self, rank: int) -> bool:
        """Try operations in a random order. Return True on coming to an EDA one with the slot still empty."""
        ops = self._options.usable_ops
        order = self._random(rank, "").sample(ops, len(ops))
        for number, op in enumerate(order):
            if op in EDA_OPERATIONS:
                self._untried[rank] = [later for later in order[number:] if later not in EDA_OPERATIONS]
                return True
            if self._fill(rank, op):
                break
        return False

    def add_eda_copy(self, rank: int, copy: Copy) -> None:
        self.copies[rank] = copy
        self._seen.rows.update(_row_key(copy, asked) for asked in copy.questions)

    def fill_the_rest(self) -> Counter[str]:
        """Try again where the EDA operations made nothing. Return the tally of all slots."""
        for rank, ops in self._untried.items():
            for op in ops:
                if rank not in self.copies:
                    self._fill(rank, op)
        tally = Counter(f"copies_{copy.op}" for copy in self.copies.values())
        for rank in set(range(self._options.n_aug)) - self.copies.keys():
            tally["missing_only_repeats" if rank in self.had_edits else "missing_nothing_to_change"] += 1
        return tally

    def _random(self, rank: int, op: str) -> random.Random:
        return random.Random(f"{self._seed}:{self._first_number + rank}:{op}")

    def _fill(self, rank: int, op: str) -> bool:
        rng = self._random(rank, op)
        # A new passage for each operation would lose what the others have worked out.
        object.__setattr__(self._passage, "alpha", self._options.alpha_of(op))
        for _ in range(TRIES):
            copy = self._draft(op, rng)
            if copy is None or not copy.questions:
                continue
            self.had_edits.add(rank)
            keyed = {_row_key(copy, asked): asked for asked in copy.questions if asked[0] is None}
            # Two of the user's questions may be the same, and then both are copied.
            rows = [*(asked for asked in copy.questions if asked[0] is not None), *keyed.values()]
            if new := tuple(asked for asked in rows if self._is_new(copy, asked)):
                self._seen.rows.update(_row_key(copy, asked) for asked in new)
                self._seen.contexts.add(copy.context)
                self.copies[rank] = replace(copy, questions=new)
                return True
        return False

    def _is_new(self, copy: Copy, asked: Asked) -> bool:
        """The input may already hold an added question, where an earlier run made it."""
        return self._seen.rows.isdisjoint([_row_key(copy, asked), (copy.context, asked[1].text)])

    def _draft(self, op: str, rng: random.Random) -> Copy | None:
        passage = self._passage
        try:
            edits = self._functions[op](passage, rng)
            if isinstance(edits, str) or not isinstance(edits, Iterable):
                raise BadEditError(f"it returned {quoted(repr(edits))}, and not a list of edits")
            return apply(op, passage, listed) if (listed := list(edits)) else None
        except BadEditError as error:
            problem, cause = str(error), None
        except Exception as error:
            if op in BUILT_IN:
                raise
            frame = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
            cause = error
        remedy = "Leave it out of --ops, and report this." if op in BUILT_IN else "Correct that function."
        raise AugmentError(
            printable(f"The operation {op} failed on the passage {quoted(passage.text)}: {problem}. {remedy}")
        ) from cause


def _row_key(copy: Copy, asked: Asked) -> tuple[object, ...]:
    """An added question is a repeat even where its passage differs a little."""
    index, question = asked
    return (question.text,) if index is None else (copy.context, question.text)
