"""Qt item models, and the bridge to background work."""
