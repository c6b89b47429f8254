"""Which tool made this stroke?"""
