"""Who wrote a page: descriptors of handwriting, and the decisions that rest on them."""
