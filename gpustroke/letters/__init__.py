"""Single letters: finding them from a transcription or from an example, and summing up their forms."""
