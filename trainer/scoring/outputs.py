"""Hold the one file that a scoring command writes, and keep it off the command's inputs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from trainer.data.loading import Loader
from trainer.errors import TrainerError
from trainer.files import AnyPath, claimed_file, local_output
from trainer.model.folder import refuse_as_output

PAGE_SUFFIXES = (".html", ".htm")


@contextmanager
def claimed_output(
    out: AnyPath | None, suffixes: Sequence[str], loader: Loader, model: AnyPath | None, overwrite: bool
) -> Iterator[Path | None]:
    """Give the file's path, if one is wanted. Enter after reading the inputs, and before the work."""
    if out is None:
        yield None
        return
    path = local_output(out)
    if path.suffix.lower() not in suffixes:
        raise TrainerError(f"{out}: give this file a name that ends in {' or '.join(suffixes)}.")
    loader.refuse_to_replace(path)
    if model is not None:
        refuse_as_output(model, path)
    with claimed_file(path, overwrite):
        yield path
