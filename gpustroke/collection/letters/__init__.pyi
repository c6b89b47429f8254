from .plates import Plate as Plate
from .plates import compare as compare
from .plates import show as show
from .searching import search as search
