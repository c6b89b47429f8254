"""Classifiers, retrieval, clustering and their evaluation. They know nothing of strokes."""
