"""Tables, plots, pictures and annotations as files."""
