"""Takes over from the old DSH plugin and from Memory-Like-A-Tree. Their files are never changed."""
