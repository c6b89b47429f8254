"""Classifiers and their evaluation. They know nothing of strokes."""
