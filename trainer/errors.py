"""The error that the trainer raises for anything that its user can put right."""


class TrainerError(Exception):
    """The message names the file, the record and the remedy; the commands print it with no traceback."""
