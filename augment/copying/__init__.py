"""Make copies of passages by drawing operations and applying their edits."""
