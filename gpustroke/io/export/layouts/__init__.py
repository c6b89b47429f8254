"""PAGE and ALTO files: the user's own zones, lines and text, with what was found added to them."""
