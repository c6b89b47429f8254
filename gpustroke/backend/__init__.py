"""Devices, raw kernels and filters: the only layer that imports CuPy, cuCIM and cuML."""
