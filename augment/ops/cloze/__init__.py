"""`cloze`: make new questions from the passage alone, each by asking for a part of one sentence."""

from augment.ops.cloze.operation import make_cloze_questions

__all__ = ["make_cloze_questions"]
