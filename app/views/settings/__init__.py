"""The Settings page, with a module for each of its sections."""
