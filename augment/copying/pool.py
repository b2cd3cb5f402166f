"""A bounded part of the input's passages, from which operations borrow names, sentences and whole texts."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import TypeAlias

import pyarrow as pa

from augment.base.arrays import integers
from augment.copying.lineage import borrowed_by, own_row
from augment.corpus.passages import passage_bounds
from augment.corpus.schema import NO_QUESTION, ORIGINAL
from augment.ops.collection import Lender
from augment.options import AugmentOptions

DOMAINS = 16
# `Passage.others` has this many passages of a domain, and this much of each.
SAMPLED_PASSAGES, SAMPLED_CHARACTERS = 200, 2000
# `absent` searches this many passages of a domain, and as many of --unlabelled.
SEARCHED_PASSAGES, SEARCHED_CHARACTERS = 10_000, 4000

# By domain, each passage by its id: the input's in order of their ids, and then those of --unlabelled.
Pool: TypeAlias = dict[str, dict[str, Lender]]


def gather_pool(
    options: AugmentOptions, tables: Iterable[pa.Table], unlabelled: Iterable[pa.Table] = ()
) -> Pool:
    """Collect what the operations may borrow from. Nothing is read where none of them does.

    An `unlabelled` passage serves the domain of its own name, or all of them where there is no such domain.
    """
    if not options.borrows:
        return {}
    if not options.searches:
        return _lowest_ids(tables, SAMPLED_PASSAGES, SAMPLED_CHARACTERS)
    pool = _lowest_ids(tables, SEARCHED_PASSAGES, SEARCHED_CHARACTERS)
    further = _lowest_ids(unlabelled, SEARCHED_PASSAGES, SEARCHED_CHARACTERS)
    for_all = [lenders for domain, lenders in further.items() if domain not in pool]
    for domain, lenders in pool.items():
        offered = dict(chain.from_iterable(each.items() for each in [further.get(domain, {}), *for_all]))
        for name in sorted(offered.keys() - lenders.keys())[:SEARCHED_PASSAGES]:
            lenders[name] = offered[name]._replace(is_input=False)
    return pool


def sample_of(lenders: dict[str, Lender]) -> Iterator[tuple[str, str]]:
    """The id and text of each passage of a domain that `Passage.others` has."""
    for name, lender in list(lenders.items())[:SAMPLED_PASSAGES]:
        if lender.is_input:
            yield name, excerpt(lender.text, SAMPLED_CHARACTERS)


def _lowest_ids(tables: Iterable[pa.Table], count: int, characters: int) -> Pool:
    """Passage ids are hashes, so the lowest are a fair sample, and the same in any order of the input."""
    pool: Pool = {}
    for table in tables:
        for domain, is_original, lender in _lenders(table, characters):
            # Domains past the limit share the sample that has no name.
            kept = pool.setdefault(domain if domain in pool or len(pool) < DOMAINS else "", {})
            if earlier := kept.get(lender.id):
                questions = tuple(dict.fromkeys(earlier.questions + lender.questions))
                lender = (lender if is_original else earlier)._replace(questions=questions)
            kept[lender.id] = lender
        pool = {domain: dict(sorted(kept.items())[:count]) for domain, kept in pool.items()}
    return pool


def _lenders(table: pa.Table, characters: int) -> Iterator[tuple[str, bool, Lender]]:
    """Each passage of a table, after its domain and whether it is an original."""
    bounds = passage_bounds(table)
    contexts = table["context"].take(integers(bounds[:-1])).to_pylist()
    rows = table.select(["domain", "passage_id", "op", "meta", "question", "answers"]).to_pylist()
    for context, (first, stop) in zip(contexts, pairwise(bounds.tolist()), strict=True):
        group = rows[first:stop]
        own = own_row(group)
        asked = (row for row in group if row["question"] != NO_QUESTION)
        questions = tuple((row["question"], next(iter(row["answers"]["text"]), "")) for row in asked)
        lender = Lender(own["passage_id"], excerpt(context, characters), questions, borrowed_by(own["meta"]))
        yield own["domain"], own["op"] == ORIGINAL, lender


def excerpt(context: str, characters: int) -> str:
    if len(context) <= characters:
        return context
    return context[: context.rfind(". ", 0, characters) + 1 or characters]
