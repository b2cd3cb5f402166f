"""`qa-aug report`: describe a corpus in one self-contained HTML page."""

from augment.reporting.page import report

__all__ = ["report"]
