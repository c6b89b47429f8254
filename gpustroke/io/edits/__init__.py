"""What users have said of a store: labels, rejections and corrected kinds, in one log."""
