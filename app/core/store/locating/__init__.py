"""Tells which workspace a folder is, also after it was renamed, copied or replaced."""
