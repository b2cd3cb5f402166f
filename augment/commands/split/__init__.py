"""`qa-aug split`: divide the data so that no passage, nor anything made from one, is on two sides."""

from augment.commands.split.command import Split, split

__all__ = ["Split", "split"]
