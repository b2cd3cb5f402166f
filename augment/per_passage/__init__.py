"""Operations that are plain functions of one passage: the built-in ones in `ops`, and the user's own.

passage (what they see) -> edits (what they return) -> applying -> drafting (which copies are kept) -> rows
"""
