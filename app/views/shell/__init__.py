"""The main window and the frame around its pages: the navigation rail, the top bar and the status bar."""
