"""Run a recipe: a chain of steps over a grid of options and seeds, ending in a table and plots."""
