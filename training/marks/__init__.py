"""Trains the network that finds readers' marks on printed pages."""
