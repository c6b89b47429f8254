from .imaging.distance import distance_transform as distance_transform
from .imaging.flow import gvf as gvf
from .imaging.thinning import thin as thin
