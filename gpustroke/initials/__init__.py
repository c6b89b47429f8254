"""Ornamental initials: finds them on a page, describes them, and compares their styles and their woodblocks."""
