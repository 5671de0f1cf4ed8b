"""Words: index terms, tags and secrets."""
