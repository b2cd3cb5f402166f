"""Group the passages that must stay on one side, and choose the groups to hold out."""

from collections import Counter, defaultdict

from augment.base.errors import AugmentError
from augment.base.terminal import counted
from augment.commands.split.runs import Run, digest
from augment.corpus.schema import ORIGINAL


class Groups:
    """Sets of keys that must stay together. A set is named by its least key, whatever the input's order."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def find(self, key: str) -> str:
        root = key
        while root in self._parent:
            root = self._parent[root]
        while key != root:
            self._parent[key], key = root, self._parent[key]
        return root

    def join(self, one: str, other: str) -> None:
        first, last = sorted((self.find(one), self.find(other)))
        if first != last:
            self._parent[last] = first


def keys_of(run: Run, by: str) -> list[str]:
    """What ties these rows to other passages than their own."""
    title = run.title.strip().casefold() if by == "title" else ""
    return [f"text {run.text_digest}", *([f"title {title}"] if title else [])]


def find_groups(runs: list[Run], by: str) -> tuple[Groups, dict[str, Counter[str]]]:
    """The groups of passages, and the number of original questions in each, by domain."""
    if by == "title" and not any(run.title.strip() for run in runs):
        raise AugmentError(
            "The data has no titles. Name their column with --column title=NAME, or split by passage."
        )
    groups = Groups()
    # A copy may consist of the passage that it borrowed. Joining by its text would chain all passages up.
    for run in (run for run in runs if run.op == ORIGINAL or not run.borrowed):
        for key in keys_of(run, by):
            groups.join(run.passage_id, key)

    sizes: dict[str, Counter[str]] = defaultdict(Counter)
    for run in runs:
        if run.op == ORIGINAL:
            sizes[run.domain][groups.find(run.passage_id)] += run.rows
    if not sizes:
        raise AugmentError(
            "The data holds only copies, and held-out parts need originals. Give the originals too."
        )
    return groups, sizes


def hold_out(sizes: dict[str, Counter[str]], shares: dict[str, float], seed: int, by: str) -> dict[str, str]:
    """The part of each group that is not for training."""
    totals: Counter[str] = Counter()
    for domain_sizes in sizes.values():
        totals.update(domain_sizes)
    if len(totals) <= len(shares):
        raise AugmentError(
            f"The data has {counted(len(totals), f'distinct {by}')}, too few for {len(shares) + 1} parts. "
            + ("Split by passage, or add data." if by == "title" else "Add data.")
        )
    order = {group: digest(f"{seed} {group}") for group in totals}

    held_out: dict[str, str] = {}
    for number, (part, share) in enumerate(shares.items()):
        # At least one group is left for each part to come, and for training.
        most = len(totals) - (len(shares) - number)
        for _, domain_sizes in sorted(sizes.items()):
            taken = sum(size for group, size in domain_sizes.items() if held_out.get(group) == part)
            wanted = share * domain_sizes.total()
            for group in sorted(domain_sizes.keys() - held_out.keys(), key=order.__getitem__):
                if taken + domain_sizes[group] / 2 <= wanted and len(held_out) < most:
                    held_out[group] = part
                    taken += domain_sizes[group]
        if part not in held_out.values():
            held_out[
                min(totals.keys() - held_out.keys(), key=lambda group: (totals[group], order[group]))
            ] = part
    return held_out
