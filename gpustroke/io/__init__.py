"""Reading what users hand in, the store, its edits, and exports."""
