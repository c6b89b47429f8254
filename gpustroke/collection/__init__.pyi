from .merging import merge as merge
from .removing import remove as remove
