"""Runs the core's operations off the GUI thread, on threads and in worker processes."""
