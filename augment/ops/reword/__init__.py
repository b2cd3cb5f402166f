"""`reword`: ask each question in other words, with another build or with synonyms."""

from augment.ops.reword.operation import reword_questions

__all__ = ["reword_questions"]
