"""Read rows in memory, copy their passages, and give them back as they came."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

import pyarrow as pa

from augment.base.errors import AugmentError
from augment.commands.augmenter.kinds import rebuilt
from augment.commands.augmenter.own_columns import OwnColumns
from augment.commands.run_options import check_run, open_unlabelled
from augment.copying.copier import Copier
from augment.copying.pool import gather_pool
from augment.corpus.schema import SCHEMA
from augment.ops.passage import Operation
from augment.options import AugmentOptions
from augment.parallel.tasks import cut_blocks
from augment.reading import Data, InvalidDataError, ReadOptions, ReadReport, Source, open_source
from augment.reading.frames import KINDS, GivenRows, as_rows
from augment.reading.options import DEFAULT_OPTIONS, Frame
from augment.text.terms import UserTerms
from augment.writing.shards import check_spans

FrameT = TypeVar("FrameT", bound=Frame)


class Augmenter:
    """Makes the rows that `generate` would write, from rows in memory. It takes `generate`'s options.

    >>> augmenter = Augmenter(n_aug=2)
    >>> augmenter([{"context": "The old ferry leaves the quiet pier at dawn.", "question": "When?",
    ...             "answer": "at dawn"}])
    >>> dataset.map(augmenter, batched=True, num_proc=2)

    It can be pickled. `report` tells what reading repaired or left out in the last call.
    """

    def __init__(
        self,
        *,
        n_aug: int = AugmentOptions.n_aug,
        ops: Sequence[str | Operation] | None = AugmentOptions.ops,
        alpha: float | Mapping[str, float] = AugmentOptions.alpha,
        preset: str = AugmentOptions.preset,
        seed: int = AugmentOptions.seed,
        lang: str = AugmentOptions.lang,
        synonyms: str | os.PathLike | None = None,
        protect: str | os.PathLike | None = None,
        tagger: str | os.PathLike | None = None,
        unlabelled: Data | None = None,
        originals: bool = True,
        read: ReadOptions = DEFAULT_OPTIONS,
    ) -> None:
        self.options = AugmentOptions(n_aug, ops, alpha, preset, seed, lang, synonyms, protect, tagger)
        check_run(self.options, unlabelled, originals)
        self.report: ReadReport | None = None
        self._originals, self._read = originals, read
        # Files are read now, so that a worker needs none of them.
        self._terms = UserTerms.read(self.options)
        with open_unlabelled(unlabelled, read) as further:
            self._unlabelled = list(further.batches()) if further else []
        self._copier: Copier | None = Copier(self.options, self._terms)

    def __getstate__(self) -> dict[str, Any]:
        """What the copier has learnt about words is quicker to learn again than to send."""
        return self.__dict__ | {"_copier": None, "report": None}

    @overload
    def __call__(self, rows: FrameT, *, seed: int | None = None) -> FrameT: ...
    @overload
    def __call__(
        self, rows: Sequence[Mapping[str, Any]], *, seed: int | None = None
    ) -> list[dict[str, Any]]: ...
    @overload
    def __call__(self, rows: Mapping[str, Any], *, seed: int | None = None) -> Any: ...

    def __call__(self, rows: Any, *, seed: int | None = None) -> Any:
        """Return each passage's rows and then its copies', as the same kind of thing that `rows` is.

        The result has the columns of `rows`, and then those of a corpus that they lack. `seed` stands in
        for the augmenter's own, so that each epoch can have other copies.
        """
        if isinstance(rows, str | os.PathLike):
            raise AugmentError(f"An Augmenter takes {KINDS}. For a file, use `generate` or `read_table`.")
        seed = self.options.seed if seed is None else seed
        if not hasattr(seed, "__index__"):
            raise AugmentError(f"seed must be a whole number, not {seed!r}.")
        given = as_rows(rows)
        values = [row for _, row in given.items()]
        own = OwnColumns(values, self._read)
        tables = list(self._augmented(GivenRows(given.name, values), own, int(seed))) if values else []
        return rebuilt(rows, own.result(pa.concat_tables(tables) if tables else SCHEMA.empty_table()))

    def _augmented(self, rows: GivenRows, own: OwnColumns, seed: int) -> Iterator[pa.Table]:
        places: dict[str, str] = {}
        try:
            with open_source(
                rows, self._read, bare_passages=self.options.makes_questions, places=places
            ) as source:
                self.report = source.report
                own.find_questions(source, places)
                if self.options.makes_questions:
                    own.find_passages(source)
                yield from self._with_copies(source, seed)
        except InvalidDataError as error:
            self.report = error.report
            # One batch of many may have no usable row.
            if not self._read.skip_invalid:
                raise

    def _with_copies(self, source: Source, seed: int) -> Iterator[pa.Table]:
        self._copier = self._copier or Copier(self.options, self._terms)
        pool = gather_pool(self.options, source.batches(), self._unlabelled)
        copier = self._copier.again(seed=seed, first_number=source.first_copy_number, pool=pool)
        for block, _ in cut_blocks(source, self.options):
            table, _ = copier.augment(block, originals=self._originals)
            for batch in table.to_batches():
                check_spans(batch)
            yield table.cast(SCHEMA)
