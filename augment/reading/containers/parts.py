"""Cut all but the start of a large file into parts, which other processes can read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from augment.reading.records import Item

T = TypeVar("T")

PART_CHARACTERS = 8_000_000
# Each piece counts for this much besides its text, so that many tiny ones fill a part too.
PIECE_OVERHEAD = 200


@dataclass(frozen=True)
class Part:
    """Adjacent pieces of a file, such as its lines, with the function that makes items of them."""

    pieces: list[Any]
    decode: Callable[[Iterable[Any]], Iterator[Item]]

    def __iter__(self) -> Iterator[Item]:
        return self.decode(self.pieces)


def in_parts(
    sized_pieces: Iterable[tuple[T, int]], decode: Callable[[Iterable[T]], Iterator[Any]] = iter
) -> Iterator[Item | Part]:
    """Give the items of the first part one by one, and each later part whole. A small file has no parts."""
    remaining = iter(sized_pieces)
    yield from decode(_up_to_a_part(remaining))
    while True:
        pieces: list[T] = []
        try:
            pieces.extend(_up_to_a_part(remaining))
        finally:
            # Where the file is cut off, --skip-invalid keeps whatever came before the cut.
            if pieces:
                yield Part(pieces, decode)
        if not pieces:
            return


def _up_to_a_part(sized_pieces: Iterator[tuple[T, int]]) -> Iterator[T]:
    room = PART_CHARACTERS
    for piece, characters in sized_pieces:
        yield piece
        room -= characters + PIECE_OVERHEAD
        if room <= 0:
            return
