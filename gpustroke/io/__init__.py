"""Images, sources, labels, the store and exports."""
