"""The frame around the pages: the rail, the bars and the main window."""
