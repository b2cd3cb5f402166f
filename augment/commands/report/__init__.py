"""`qa-aug report`: describe a corpus in one self-contained HTML page."""

from augment.commands.report.page import report

__all__ = ["report"]
