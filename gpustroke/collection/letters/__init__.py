"""Questions about the letters in a store. docs/letters.md is the guide."""

import lazy_loader

# A search answers in less time than the plates' libraries take to import.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
