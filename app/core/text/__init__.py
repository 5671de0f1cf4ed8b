"""Text processing: index terms, match positions, tags, Markdown escaping and the redaction of secrets."""
