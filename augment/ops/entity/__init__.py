"""`entity`: give names, numbers and dates other values, the same in the passage, questions and answers."""

from augment.ops.entity.operation import substitute_entities

__all__ = ["substitute_entities"]
