"""Analyzes one image in this process, or a collection into a store on Dask."""
