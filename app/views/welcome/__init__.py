"""The page that is shown until the person agrees to recording."""
