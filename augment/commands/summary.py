"""What a `generate` run made, and how that is shown."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rich.console import Group, RenderableType
from rich.jupyter import JupyterMixin

from augment.base.terminal import counted, plain, quoted
from augment.options import EDA_OPERATIONS, OPERATIONS, AugmentOptions
from augment.reading import ReadReport

SHOWN_TERMS = 5


@dataclass(frozen=True)
class GenerateResult(JupyterMixin):
    """A copy is one passage with its questions, and a row is one question.

    Shards that were `kept` from an earlier run count like the rest. `repaired` names those that had been
    damaged since, and were made again. `unseen_terms` are those of `protect` that occur nowhere in the data.
    """

    out: str
    options: AugmentOptions
    report: ReadReport
    manifest: dict[str, Any]
    kept: int
    repaired: tuple[str, ...]
    unseen_terms: tuple[str, ...]

    @property
    def rows(self) -> int:
        return self.manifest["counts"]["rows"]

    @property
    def shards(self) -> int:
        return len(self.manifest["shards"])

    @property
    def copies_asked(self) -> int:
        return self._tally["passages"] * self.options.n_aug

    @property
    def copies_made(self) -> int:
        return sum(self.copies_by_op.values())

    @property
    def copies_by_op(self) -> dict[str, int]:
        tally = self._tally
        return {op: tally[f"copies_{op}"] for op in self.options.usable_ops}

    @property
    def share_changed(self) -> dict[str, float]:
        """For each EDA operation that made a copy, the share of its copies' words that it changed.

        Under the paper's preset, that is alpha, and this is empty.
        """
        tally = self._tally
        return {
            op: tally[f"words_changed_{op}"] / tally[f"words_{op}"]
            for op in EDA_OPERATIONS
            if tally[f"words_{op}"]
        }

    @property
    def passages_not_english(self) -> int:
        return self._tally["not_english"]

    @property
    def _tally(self) -> Counter[str]:
        return sum((Counter(shard["tally"]) for shard in self.manifest["shards"]), Counter())

    def __rich__(self) -> RenderableType:
        lines = [*self._copy_lines(), *self._language_lines(), *unseen_term_lines(self.unseen_terms)]
        return Group(self.report, *map(plain, [*lines, *self._output_lines()]))

    def _copy_lines(self) -> Iterator[str]:
        tally = self._tally
        by_op = ", ".join(
            f"{count:,} by {OPERATIONS[op].description if op in OPERATIONS else op}"
            for op, count in self.copies_by_op.items()
        )
        yield f"Made {self.copies_made:,} of the {self.copies_asked:,} passage copies asked for: {by_op}."
        if shares := self.share_changed:
            by_op = ", ".join(f"{share:.1%} by {OPERATIONS[op].description}" for op, share in shares.items())
            yield f"Words changed in those copies: {by_op}."
        if missing := self.copies_asked - self.copies_made:
            wanting = "a word that may change" if self.options.is_eda_only else "anything that may change"
            reasons = {
                f"for want of {wanting}": tally["missing_nothing_to_change"],
                "because every try repeated the passage or another copy": tally["missing_only_repeats"],
            }
            because = ", and ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)
            yield f"{missing:,} could not be made: {because}."
        if near := tally["copies_near_answers"]:
            yield f"In {near:,}, too little could change to leave the usual margin around each answer."

    def _language_lines(self) -> Iterator[str]:
        options = self.options
        lacking = [op for op in options.op_names if op not in options.usable_ops]
        if without_synonyms := [op for op in lacking if OPERATIONS[op].needs_synonyms]:
            can_run = "only swap and deletion can run"
            if not options.is_eda_only:
                can_run = f"{' and '.join(without_synonyms)} cannot run"
            yield (
                f"There are no synonyms for --lang {options.lang}, so {can_run}. "
                "Pass --synonyms FILE to use the others too."
            )
        if in_english := [op for op in lacking if op not in without_synonyms]:
            yield f"Left out for --lang {options.lang}, since they work on English: {', '.join(in_english)}."
        english_only = options.english_only_ops
        if (foreign := self.passages_not_english) and not options.is_eda_only:
            if english_only:
                yield (
                    f"{counted(foreign, 'passage')} did not look English, and got no copies by "
                    f"{', '.join(english_only)}. For another language, pass --lang."
                )
        elif foreign:
            yield (
                f"{counted(foreign, 'passage')} did not look English, and got no synonyms. "
                "Swap and deletion need none. For another language, pass --lang, and --synonyms FILE."
            )
        if self.manifest["made_by"].get("segmenter") == "char":
            yield "Each Chinese character counted as a word. For whole words: pip install jieba"

    def _output_lines(self) -> Iterator[str]:
        if self.repaired:
            named = ", ".join(self.repaired[:5])
            yield f"Made {counted(len(self.repaired), 'damaged shard')} again: {named}."
        contents = f"{counted(self.rows, 'row')} in {counted(self.shards, 'shard')}"
        if self.kept == self.shards:
            yield f"{self.out} already holds this corpus: {contents}."
        elif self.kept:
            yield f"Wrote {self.out}: {contents}, {self.kept:,} of them kept from an earlier run."
        else:
            yield f"Wrote {self.out}: {contents}."


def unseen_term_lines(terms: tuple[str, ...]) -> Iterator[str]:
    if terms:
        shown = ", ".join(map(quoted, terms[:SHOWN_TERMS])) + ", …" * (len(terms) > SHOWN_TERMS)
        yield f"--protect has {counted(len(terms), 'term')} that the data never uses: {shown}."
