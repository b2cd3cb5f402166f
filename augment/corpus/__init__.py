"""The corpus format: its columns, and how to recognise a corpus."""
