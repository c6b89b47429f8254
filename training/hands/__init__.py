"""Fits what the package knows of hands: `python -m training.hands DATA`."""
