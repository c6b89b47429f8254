"""A folder in IIIF Presentation 3, which any web server can serve: a manifest, images and W3C annotations."""
