"""Pictures of results. They are drawn from records alone."""
