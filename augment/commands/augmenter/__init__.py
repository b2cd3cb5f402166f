"""`Augmenter`: what `generate` does, from rows in memory to rows of the same kind."""

from augment.commands.augmenter.augmenter import Augmenter

__all__ = ["Augmenter"]
