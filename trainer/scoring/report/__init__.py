"""One HTML page on where a reader fails."""
