"""The store: its records, pixels, indexes and lease. docs/store.md describes the format."""
