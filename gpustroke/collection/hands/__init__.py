"""Questions about scribes, over a store that was analyzed with `hands`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
