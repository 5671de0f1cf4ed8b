"""The reader, which shows a pack, a pin or a note beside a list."""
