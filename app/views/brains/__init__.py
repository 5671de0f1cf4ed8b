"""The Brains page."""
