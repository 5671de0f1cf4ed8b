"""The desktop program around the main window: start-up, the tray icon and the checkpoint toast."""
