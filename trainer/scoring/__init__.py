"""Score answers, and compare two sets of them with error bars."""
