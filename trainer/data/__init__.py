"""Questions: how they are read, held out and written, and when an answer counts as right."""
