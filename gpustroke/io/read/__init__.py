"""What users hand in: sources, images, PDF, IIIF, zones, masks and labels files."""
