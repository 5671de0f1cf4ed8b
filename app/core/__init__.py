"""All behaviour, without Qt."""
