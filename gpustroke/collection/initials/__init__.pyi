from .clustering import Clustering as Clustering
from .clustering import cluster as cluster
from .comparing import Comparison as Comparison
from .comparing import compare as compare
from .evaluating import evaluate as evaluate
from .searching import search as search
