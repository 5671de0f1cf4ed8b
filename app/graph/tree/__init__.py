"""The drawing of the memory tree."""
