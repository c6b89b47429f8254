"""One page through its analyses. This layer knows nothing of files or Dask."""
