"""What lies where on a page: its zones, the role of each mark, how it is turned and how it was made."""
