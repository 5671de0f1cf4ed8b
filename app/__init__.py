"""Memory Calendar: local memory for coding agents."""
