"""Find the package that reads, writes and augments data, so that both commands follow one set of rules.

It registers itself under an entry point, and so the trainer never imports it by name.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import entry_points
from typing import Any

from trainer.errors import TrainerError


@cache
def _load() -> Any:
    for entry in entry_points(group="qa_train.plugins", name="data"):
        return entry.load()
    raise TrainerError("The trainer cannot find its data reader. Install qa-aug again with pip.")


@contextmanager
def plugin() -> Iterator[Any]:
    """Give the plugin's module, and report a user's mistake there as a `TrainerError`."""
    module = _load()
    try:
        yield module
    except module.AugmentError as error:
        raise TrainerError(str(error)) from error
