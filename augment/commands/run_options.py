"""What `generate`, `preview` and `Augmenter` share beside `AugmentOptions`: originals and unlabelled text."""

from collections.abc import Iterator
from contextlib import contextmanager

from augment.base.errors import AugmentError
from augment.options import AugmentOptions
from augment.reading import Data, ReadOptions, Source, open_source


def check_run(options: AugmentOptions, unlabelled: Data | None, originals: bool = True) -> None:
    if not isinstance(originals, bool):
        raise AugmentError(f"originals is true or false, not {originals!r}.")
    if not originals and not options.n_aug:
        raise AugmentError("--no-originals with --n-aug 0 leaves nothing to write. Drop one of them.")
    if _is_given(unlabelled) and not options.searches:
        raise AugmentError(
            "--unlabelled gives passages to the operation absent. Add it to --ops, or use --preset robust."
        )


@contextmanager
def open_unlabelled(unlabelled: Data | None, read: ReadOptions) -> Iterator[Source | None]:
    if unlabelled is None or not _is_given(unlabelled):
        yield None
        return
    with open_source(unlabelled, read.for_passages, bare_passages=True) as source:
        yield source


def _is_given(data: Data | None) -> bool:
    """A frame has no truth value, and an option that was left out may come as an empty tuple."""
    return bool(data) if isinstance(data, list | tuple) else data is not None
