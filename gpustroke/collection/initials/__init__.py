"""Questions about the initials in a store. docs/initials.md is the guide."""

import lazy_loader

# A search answers in less time than the other questions' libraries take to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
