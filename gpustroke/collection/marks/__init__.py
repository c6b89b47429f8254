"""Questions about the readers' marks in a store: who made them, and how they compare."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
