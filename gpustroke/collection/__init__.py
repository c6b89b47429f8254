"""The questions that a store answers, and taking pages out of stores and putting stores together."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
