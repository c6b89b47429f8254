"""Training, evaluating and predicting drawing tools over a store."""

from gpustroke.collection.tools.maps import tool_map, write_tool_maps
from gpustroke.collection.tools.prediction import predict
from gpustroke.collection.tools.training import confusion_plot, evaluate, load_model, train

__all__ = ["confusion_plot", "evaluate", "load_model", "predict", "tool_map", "train", "write_tool_maps"]
