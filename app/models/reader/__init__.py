"""Prepares text for the reader, off the GUI thread."""
