"""The engine for operations that edit many passages at once, as columns."""
