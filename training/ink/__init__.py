"""Trains the network that tells ink from paper."""
