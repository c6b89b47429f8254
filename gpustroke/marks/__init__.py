"""Readers' marks in printed books: finding, sorting and measuring them, and telling readers apart."""
