"""Rebuilds `gpustroke/weights/zones.onnx`: see `python -m training.zones --help`."""
