"""The Welcome page, which is shown until the user agrees to recording."""
