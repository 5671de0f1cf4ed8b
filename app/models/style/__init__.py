"""The theme, icons and painting helpers."""
