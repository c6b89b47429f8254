"""Hands within a page: its lines of writing, what each shows of its scribe, and who wrote which."""
