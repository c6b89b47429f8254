"""Work on many pages: Dask, resuming, and questions over a store."""
