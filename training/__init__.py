"""Rebuilds the networks in `gpustroke/weights` from a seed. Only this folder needs PyTorch."""
