"""The Pins page."""
