from .evaluation import evaluate as evaluate
from .evidence import Evidence as Evidence
from .evidence import compare as compare
from .evidence import texture_plot as texture_plot
from .scribes import cluster as cluster
from .scribes import identify as identify
from .scribes import segment as segment
from .searching import search as search
