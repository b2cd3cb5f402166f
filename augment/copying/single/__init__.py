"""The engine for operations that are plain functions of one passage."""
