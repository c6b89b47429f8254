"""Fits `gpustroke/weights/lines.npz`, by which lines of writing are compared."""
