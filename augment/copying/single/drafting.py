"""Draw an operation for each copy of one passage, and keep the drafts that are new."""

import hashlib
import pkgutil
import random
import traceback
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache

from augment.base.errors import AugmentError
from augment.base.terminal import printable, quoted
from augment.copying.single.tracing import trace_lenders
from augment.ops.apply import Asked, Copy, apply
from augment.ops.checking import BadEditError
from augment.ops.edits import Edit
from augment.ops.passage import Passage
from augment.options import EDA_OPERATIONS, OPERATIONS, AugmentOptions

TRIES = 6
# When one of these returns no edits, it has none left for that passage, whatever it draws next.
_FINAL_WHEN_EMPTY = frozenset(["entity", "cloze", "reword", "crop"])


@dataclass
class Seen:
    """What a passage and its copies already hold. `contexts` is shared with the EDA operations."""

    contexts: set[str] = field(default_factory=set)
    rows: set[tuple[str, ...]] = field(default_factory=set)


class PassageDrafter:
    """Makes a passage's copies, but for those that draw an EDA operation, which `left_to_batch` lists."""

    def __init__(self, options: AugmentOptions, passage: Passage, first_number: int, seen: Seen) -> None:
        self.copies: list[Copy] = []
        self.left_to_batch: list[int] = []
        self.tally: Counter[str] = Counter()
        self._options, self._passage, self._first_number, self._seen = options, passage, first_number, seen
        self._seed = hashlib.sha256(f"{options.seed}:{passage.text}".encode()).hexdigest()
        self._start = int(self._seed[:8], 16) / 16**8
        self._shares = options.shares(is_english=passage.is_english, has_questions=bool(passage.questions))
        self._had_edits = False
        self._exhausted: set[str] = set()
        # The other passages that the user's functions have read, while they worked on this one.
        self._read: set[str] = set()
        seen.rows.update((passage.text, question.text) for question in passage.questions)

    def run(self) -> None:
        for rank in range(self._options.n_aug):
            number = self._first_number + rank
            drawn = self._draw(number)
            if drawn in EDA_OPERATIONS:
                self.left_to_batch.append(rank)
            else:
                self.tally[self._fill(number, drawn)] += 1

    def _draw(self, number: int) -> str | None:
        """Spread a passage's copies evenly over the operations' shares, from a random starting point."""
        left = (_point(number) + self._start) % 1 * sum(self._shares.values())
        for op, share in self._shares.items():
            if (left := left - share) < 0:
                return op
        return None

    def _fill(self, number: int, drawn: str | None) -> str:
        """Make one copy, by another operation of this engine if need be. Say what it is tallied as."""
        if self._exhausted.issuperset(self._shares):
            return "missing_nothing_to_change"
        rng = random.Random(f"{self._seed}:{number}")
        self._had_edits = False
        if drawn and self._try(drawn, number, rng):
            return f"copies_{drawn}"
        spare = [op for op in self._shares if op != drawn and op not in EDA_OPERATIONS]
        for op in rng.sample(spare, len(spare)):
            if self._try(op, number, rng):
                return f"copies_{op}"
        return "missing_only_repeats" if self._had_edits else "missing_nothing_to_change"

    def _try(self, op: str, number: int, rng: random.Random) -> bool:
        if op in self._exhausted:
            return False
        # Alpha is set in place, since a new Passage would lose the analyses that this one has cached.
        object.__setattr__(self._passage, "alpha", self._options.alpha_of(op))
        per_question = op in OPERATIONS and OPERATIONS[op].per_question
        before = len(self.copies)
        for index in range(len(self._passage.questions)) if per_question else [None]:
            for _ in range(TRIES):
                copy = self._draft(op, number, index, rng)
                if copy is None and op in _FINAL_WHEN_EMPTY:
                    self._exhausted.add(op)
                # An operation on one question has tried all that it can before it returns nothing.
                if self._keep_new(copy) if copy else per_question or op in self._exhausted:
                    break
        return len(self.copies) > before

    def _keep_new(self, copy: Copy) -> bool:
        self._had_edits |= bool(copy.questions)
        context, seen = copy.context, self._seen.rows
        new: list[Asked] = []
        added: dict[str, Asked] = {}
        keys: list[tuple[str, ...]] = []
        for asked in copy.questions:
            index, text = asked[0], asked[1].text
            # Two of the user's questions may be the same, and then both are copied.
            if (context, text) in seen:
                continue
            if index is not None:
                new.append(asked)
                keys.append((context, text))
            # An added question is a repeat even where its passage differs a little.
            elif (text,) not in seen:
                added[text] = asked
                keys.append((text,))
        if not keys:
            return False
        seen.update(keys)
        self._seen.contexts.add(context)
        copy.questions = (*new, *added.values())
        self.copies.append(copy)
        return True

    def _draft(self, op: str, number: int, index: int | None, rng: random.Random) -> Copy | None:
        passage = self._passage
        try:
            if op not in OPERATIONS:
                return self._draft_users(op, number, rng)
            edits = _built_in(op)(passage, rng) if index is None else _built_in(op)(passage, index, rng)
            return apply(op, number, passage, edits, only=index) if edits else None
        except BadEditError as error:
            problem, cause = str(error), None
        except Exception as error:
            if op in OPERATIONS:
                raise
            frame = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
            cause = error
        remedy = "Leave it out of --ops, and report this." if op in OPERATIONS else "Correct that function."
        raise AugmentError(
            printable(f"The operation {op} failed on the passage {quoted(passage.text)}: {problem}. {remedy}")
        ) from cause

    def _draft_users(self, op: str, number: int, rng: random.Random) -> Copy | None:
        passage, others = self._passage, self._passage.others
        others.watch()
        edits = self._options.functions[op](passage, rng)
        if isinstance(edits, str) or not isinstance(edits, Iterable):
            raise BadEditError(f"it returned {quoted(repr(edits))}, and not a list of edits")
        listed = list(edits)
        self._read |= others.read_since_watch()
        if not listed:
            return None
        copy = apply(op, number, passage, listed)
        copy.borrowed = frozenset(trace_lenders(passage, others, listed, self._read))
        return copy


@cache
def _point(number: int) -> float:
    """The binary digits of copies' numbers, reversed, give the points 0, 1/2, 1/4, 3/4, 1/8 and so on."""
    digits = f"{number - 1:b}"
    return int(digits[::-1], 2) / 2 ** len(digits)


@cache
def _built_in(op: str) -> Callable[..., list[Edit]]:
    """Each is imported when it first runs, so that the default operations do not wait for the rest."""
    return pkgutil.resolve_name(f"augment.ops.{OPERATIONS[op].function}")
