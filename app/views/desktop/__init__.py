"""The program on the desktop: launching, the tray and the toast."""
