"""Fit a model. The three stages share one loop."""
