"""Operations on the memory tree: opting in, notes and issues."""
