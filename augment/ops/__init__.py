"""The operations. Each looks at analysed text and returns edits; none builds a passage."""
