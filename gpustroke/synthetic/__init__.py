"""Simulated sheets whose truth is known from their geometry."""
