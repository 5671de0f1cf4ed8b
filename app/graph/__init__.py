"""Graph layouts and their pyqtgraph canvases."""
