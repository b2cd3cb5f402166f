"""The error that the augmenter raises for anything that its user can put right."""


class AugmentError(Exception):
    """The message names the file, the record and the remedy; the commands print it with no traceback."""
